// Package disk keeps a partition's tables in Pebble.
//
// Pebble's own log is off, because the journal is the log. After a crash it
// holds some prefix of whole generations, and each says where to replay from.
package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/yield"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// A partition's memtable is ownMemtable and its share of sharedMemtable. Each flush of one has the level below
	// merged again sooner, so large ones save most of that work. They also bound what a restart after a crash must replay.
	ownMemtable    = 8 << 20
	sharedMemtable = 24 << 20
	// The cache is filled only by reads, and pays for the memtables too. A host's partitions divide sharedCache.
	ownCache    = 32 << 20
	sharedCache = 192 << 20
	scanCache   = 2 << 20
	// A table's filter is one block, which is built in memory and read whole. So tables do not grow with each level, as is Pebble's way.
	tableSize = 8 << 20
	// packedBlock compresses better than Pebble's 4 KiB.
	packedBlock = 16 << 10
	// Values of this size, which are mostly topics' chunks, lie in files of their own that compactions leave alone.
	largeValue = 24 << 10
	// Writes stall behind so many memtables, or layers in the top level.
	stopMemtables, stopLayers = 4, 60
	// leastMemtable holds even on the smallest machine.
	leastMemtable = 2 << 20
)

// tuning suits a database to its use.
type tuning struct {
	cacheSize         int64
	memtable          uint64
	openFiles         int // Pebble raises it to its own minimum.
	readOnly, filling bool
}

// DB implements [state.Disk]. Get, Refresh and Close must take turns; the rest
// may run beside them.
type DB struct {
	tuning
	dir string
	fs  vfs.FS
	log *slog.Logger

	writing sync.Mutex // Taken before using.
	next    *successor

	using       sync.RWMutex // Keeps [DB.Rewrite] from replacing what follows.
	db          *pebble.DB   // Nil once closed.
	cache       *pebble.Cache
	compactions *scheduler

	damage   atomic.Pointer[error]
	setbacks setbacks
	points   points
}

// Open opens or creates the database in dir. fs is nil for the real file system.
func Open(dir string, fs vfs.FS, span entry.Range, log *slog.Logger) (*DB, error) {
	width := int64(span.Width())
	memtable := max(machine.Scale(ownMemtable+sharedMemtable/entry.Slots*width), leastMemtable)
	return open(dir, fs, tuning{
		cacheSize: max(machine.Scale(ownCache+sharedCache/entry.Slots*width), 3*memtable), memtable: uint64(memtable),
		openFiles: min(max(int(int64(machine.Files()/8)*width/entry.Slots), machine.Files()/64), 1000),
	}, log)
}

// OpenToFill creates a database that is to be given its rows in order, and then closed.
func OpenToFill(dir string, fs vfs.FS, log *slog.Logger) (*DB, error) {
	return open(dir, fs, tuning{cacheSize: scanCache, memtable: ownMemtable, filling: true}, log)
}

// OpenToScan opens a [DB.Clone] that is to be read through once, and so needs next to no cache.
func OpenToScan(dir string, log *slog.Logger) (*DB, error) {
	return open(dir, nil, tuning{cacheSize: scanCache, memtable: ownMemtable, readOnly: true}, log)
}

func open(dir string, fs vfs.FS, t tuning, log *slog.Logger) (*DB, error) {
	if fs == nil {
		fs = vfs.Default
	}
	d := &DB{dir: dir, fs: fs, tuning: t, log: log, points: points{}}
	if err := d.open(); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *DB) open() (err error) {
	d.cache = pebble.NewCache(d.cacheSize)
	defer d.cache.Unref() // The database holds it from here on.
	blobs := &blobFS{FS: d.fs, db: d}
	opts := &pebble.Options{
		FS:                          carefulFS{yieldingFS{blobs}, &d.setbacks},
		MaxOpenFiles:                max(d.openFiles, 1),
		ReadOnly:                    d.readOnly,
		DisableWAL:                  true,
		FormatMajorVersion:          pebble.FormatValueSeparation,
		Cache:                       d.cache,
		MemTableSize:                d.memtable,
		MemTableStopWritesThreshold: stopMemtables,
		L0CompactionThreshold:       16, // Eight layers of files, which are then merged in one pass.
		L0StopWritesThreshold:       stopLayers,
		Logger:                      logger{d},
		EventListener: &pebble.EventListener{
			// Pebble's default is to end the process.
			DataCorruption: func(info pebble.DataCorruptionInfo) { d.damage.Store(new(fmt.Errorf("%s is damaged", info.Path))) },
			BackgroundError: func(err error) {
				if d.setbacks.note(err, d.log); pebble.IsCorruptionError(err) { // Of a blob file it says no more.
					d.damage.Store(&err)
				}
			},
			BlobFileRewriteBegin: blobs.beginRewrite,
			BlobFileRewriteEnd:   blobs.endRewrite,
		},
	}
	for level := range opts.TargetFileSizes {
		opts.TargetFileSizes[level] = tableSize
	}
	// Pebble would otherwise merge the tables that reads pass through, over and over while a mailbox drains.
	opts.Experimental.ReadSamplingMultiplier = -1
	opts.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // Lower levels inherit it.
	opts.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionFastest })
	if d.filling { // Rows that come in order overlap nothing, and so stay as they are first written.
		opts.Levels[0].BlockSize = packedBlock
	} else { // What is in the top level is soon written again.
		opts.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.NoCompression }
	}
	opts.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		return pebble.ValueSeparationPolicy{Enabled: true, MinimumSize: largeValue, MaxBlobReferenceDepth: 1000, RewriteMinimumAge: time.Minute, TargetGarbageRatio: 0.25}
	}
	d.compactions = newScheduler(d.setbacks.pause)
	opts.Experimental.CompactionScheduler = d.compactions
	if d.db, err = openPebble(d.dir, opts); err == nil {
		d.compactions.start()
	}
	return err
}

// use runs work unless a [DB.Rewrite] has failed to open the new files.
func (d *DB) use(work func() error) error {
	d.using.RLock()
	defer d.using.RUnlock()
	if d.db == nil {
		return errors.Join(pebble.ErrClosed, d.Damage())
	}
	return work()
}

// Damage returns a [state.Failure] if Pebble has met a bad file. No read may
// ever touch it, yet compactions would fail on it until writes stall.
func (d *DB) Damage() error {
	if err := cmp.Or(d.setbacks.fatal.Load(), d.damage.Load()); err != nil {
		return state.Failure{Err: *err}
	}
	return nil
}

// Get implements [state.Disk]. It sees the writes before the last [DB.Refresh].
func (d *DB) Get(key []byte, found func([]byte)) error {
	return d.use(func() error { return d.get(key, found) })
}

func (d *DB) get(key []byte, found func([]byte)) error {
	it, err := d.points.runOf(d.db, key)
	if err != nil {
		return err
	}
	if !it.find(key) {
		return it.Error()
	}
	value, err := it.ValueAndErr()
	if err == nil {
		found(value)
	}
	return err
}

// Refresh shows Get the latest writes, and lets go of the files that it was reading.
func (d *DB) Refresh() {
	d.using.RLock()
	defer d.using.RUnlock()
	d.points.close()
}

// Scan implements [state.Disk]. With nil bounds it visits every row.
func (d *DB) Scan(from, to []byte, visit func(key, value []byte) bool) error {
	return d.use(func() error { return d.scan(from, to, visit) })
}

func (d *DB) scan(from, to []byte, visit func(key, value []byte) bool) (err error) {
	it, err := d.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, it.Close()) }()
	for ok := it.First(); ok; ok = it.Next() {
		value, err := it.ValueAndErr()
		if err != nil || !visit(it.Key(), value) {
			return err
		}
	}
	return nil
}

// Write stores a generation whose last commit ended the journal at mark.
func (d *DB) Write(g *state.Generation, mark record.Mark) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if next := d.next; next != nil && next.err == nil {
		next.err = next.write(g, mark, next.has)
	}
	return d.use(func() error { return d.write(g, mark, nil) })
}

// write stores the changes to the keys that are wanted, or to all.
func (d *DB) write(g *state.Generation, mark record.Mark, wanted func(key []byte) bool) error {
	if err := d.wouldStall(); err != nil {
		return err
	}
	batch := d.db.NewBatchWithSize(g.Size(), pebble.WithMaxRetainedSizeBytes(ownMemtable/2))
	var pacer yield.Pacer
	put := func(key, value []byte) {
		if batch.Count()%64 == 0 { // A row takes little longer than a look at the clock.
			pacer.Step()
		}
		// A batch without an index has no way to fail here.
		switch {
		case wanted != nil && !wanted(key):
		case value == nil:
			_ = batch.Delete(key, nil)
		default:
			_ = batch.Set(key, value, nil)
		}
	}
	g.Writes(mark, put)
	g.CensusWrites(put)
	return errors.Join(batch.Commit(pebble.NoSync), batch.Close())
}

// Flush starts to make the writes so far survive a crash, which shortens the
// next start. The channel closes when that is done.
func (d *DB) Flush() (done <-chan struct{}, _ error) {
	d.writing.Lock() // Or a rewrite could close the database before the channel.
	defer d.writing.Unlock()
	return d.startFlush()
}

// Flushed waits for a [DB.Flush]. It gives up at a setback, since Pebble tries for ever.
func (d *DB) Flushed(ctx context.Context) error {
	before := d.setbacks.last.Load()
	done, err := d.Flush()
	for err == nil {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(setbackPause / 10):
		}
		if last := d.setbacks.last.Load(); last != before {
			err = last.err
		}
	}
	return err
}

func (d *DB) startFlush() (done <-chan struct{}, _ error) {
	err := d.use(func() (err error) {
		done, err = d.db.AsyncFlush()
		return err
	})
	return done, err
}

func await(ctx context.Context, flush func() (<-chan struct{}, error)) error {
	done, err := flush()
	if err != nil {
		return err
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Clone makes a database in dir of what has been flushed. It shares this one's files, so its size costs nothing.
func (d *DB) Clone(dir string) error {
	return d.use(func() error { return d.db.Checkpoint(dir) })
}

// Size is about the bytes that the rows take on disk.
func (d *DB) Size() (size uint64) {
	_ = d.use(func() error { // A closed one says so when it is next read.
		// Pebble's count of local blob files leaves out those that it was opened with, and wraps round as they go.
		m := d.db.Metrics()
		size = m.DiskSpaceUsage() - m.BlobFiles.Local.LiveSize + m.BlobFiles.LiveSize
		return nil
	})
	return size
}

// Close closes the database, without flushing.
func (d *DB) Close() error {
	d.using.Lock()
	defer d.using.Unlock()
	return d.close()
}

func (d *DB) close() error {
	db := d.db
	if db == nil {
		return nil
	}
	d.points.close()
	d.db = nil
	return db.Close()
}

type logger struct{ *DB }

func (l logger) Infof(format string, args ...any) {
	l.log.Debug("pebble", "says", fmt.Sprintf(format, args...))
}

func (l logger) Errorf(format string, args ...any) {
	l.log.Error("pebble", "says", fmt.Sprintf(format, args...))
}

// Fatalf returns only from a failure to write the manifest. Pebble then passes that on, and a panic on its goroutine would end the process.
func (l logger) Fatalf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	if !strings.Contains(err.Error(), "MANIFEST") || len(args) != 1 {
		panic(state.Failure{Err: err})
	}
	l.setbacks.fatal.Store(&err)
}
