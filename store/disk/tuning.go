package disk

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/entry"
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
	if d.db, err = openPebble(d.dir, opts); err != nil {
		return err
	}
	if err := blobs.checkAll(d.db); err != nil {
		return errors.Join(err, d.close())
	}
	d.compactions.start()
	return nil
}
