package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/backup"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

const (
	// maxBackups bounds the memory that they take at one host.
	maxBackups = 4
	// batchBytes is when a batch of records is full.
	batchBytes = 1 << 20
	// While commands are being committed, a backup rests as long as it works, up to longestRest; any longer was spent waiting.
	longestRest = 20 * time.Millisecond
)

type holding struct {
	Backup string
	From   uint64
	Length time.Duration
}

var holdRecords = mesh.Define(mesh.Op[holding, bool]{
	Name: "backup-hold", Repeat: mesh.Freely, Timeout: engine.HoldLease / 4,
	Run: func(_ context.Context, s *engine.Session, q holding) (bool, *problem.Problem) {
		s.Hold(q.Backup, q.From, q.Length)
		return true, nil
	},
})

// setHolds renews or ends the holds. Where that fails, one ends by itself, and the reader finds out if that did harm.
func (n *Node) setHolds(ctx context.Context, id string, parts []part, length time.Duration) {
	_ = eachPart(parts, func(_ int, p *part) *problem.Problem {
		_, refusal := holdRecords.At(ctx, n.Mesh, slotOf(p.of), holding{id, p.Checkpoint.Mark.Seq, length})
		return refusal
	})
}

// stretch is the records of a stream in (After, Through].
type stretch struct {
	Stream         string
	After, Through uint64
}

// batch is the first Count records of a stretch.
type batch struct {
	Records backup.Batch
	Count   uint64
}

func (q stretch) read(ctx context.Context, from *journal.Stream, spare backup.Batch) (batch, error) {
	b := batch{Records: spare[:0]}
	err := from.Records(ctx, q.After, q.Through, func(data []byte, checkpoint bool) bool {
		b.Records, b.Count = b.Records.Add(data, checkpoint), b.Count+1
		return len(b.Records) < batchBytes
	})
	return b, err
}

var readRecords = mesh.Define(mesh.Op[stretch, batch]{
	Name: "backup-read", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q stretch) (batch, *problem.Problem) {
		b, err := q.read(ctx, s.Stream(q.Stream), nil)
		if err != nil {
			return batch{}, problem.From(err)
		}
		return b, nil
	},
})

// Backup is a cut whose records are held until they are written, or it is closed.
type Backup struct {
	Manifest *backup.Manifest

	run     *run
	parts   []part
	written atomic.Int64 // How many of the parts.
	stop    func()
}

// Backup writes all that the cluster holds or, after an earlier backup's manifest, what that one lacks.
func (n *Node) Backup(ctx context.Context, out io.Writer, after *backup.Manifest) (*backup.Manifest, error) {
	b, p := n.StartBackup(ctx, after)
	if p != nil {
		return nil, p
	}
	defer b.Close()
	return b.Manifest, b.Write(ctx, out)
}

// StartBackup is the part of [Node.Backup] that comes before any byte.
func (n *Node) StartBackup(ctx context.Context, after *backup.Manifest) (_ *Backup, p *problem.Problem) {
	b := &Backup{stop: func() {}, Manifest: &backup.Manifest{
		Format: backup.Format, DataFormat: datadir.Format, ID: strings.ToLower(rand.Text()[:16]), Time: n.Engine.Now().UTC().Truncate(time.Millisecond),
	}}
	if b.run, p = n.run.Load(), n.NeedFeeds(); p != nil {
		return nil, p
	} else if b.run == nil {
		return nil, problem.New(problem.Unavailable, "unavailable", "the journal is not open, as the host's log says; try again, or try another host")
	}
	if n.backups.Add(1) > maxBackups {
		p = problem.New(problem.Overloaded, "too_many_backups", "this host is writing %d backups, which is the limit; wait for one, or use another host", maxBackups)
	} else if b.parts, p = n.cut(ctx, b.Manifest.ID); p == nil {
		b.keepHolding()
		if err := b.plan(ctx, after); err != nil {
			p = problem.From(err)
		}
	}
	if p != nil {
		b.Close()
		return nil, p
	}
	return b, nil
}

// keepHolding also brings the holds to any new owner.
func (b *Backup) keepHolding() {
	ctx, cancel := context.WithCancel(b.run.ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for released := int64(0); released < int64(len(b.parts)); {
			written := int64(len(b.parts))
			if nudge.Sleep(ctx, engine.HoldLease/20, nil) {
				written = b.written.Load()
			}
			b.run.setHolds(b.run.ctx, b.Manifest.ID, b.parts[written:], engine.HoldLease)
			b.run.setHolds(b.run.ctx, b.Manifest.ID, b.parts[released:written], 0)
			released = written
		}
	}()
	b.stop = func() {
		cancel()
		<-stopped
	}
}

// Close lets the journals be trimmed and split again.
func (b *Backup) Close() {
	b.stop()
	b.run.backups.Add(-1)
}

// plan fills in the manifest. The modules are listed after the cut, so none that it names is missing.
func (b *Backup) plan(ctx context.Context, after *backup.Manifest) error {
	m := b.Manifest
	if after != nil {
		m.Parent = after.ID
	}
	for i := range b.parts {
		p := &b.parts[i]
		s := backup.Stream{Name: topology.Stream(p.of.ID), Range: p.of.Range, After: backup.Mark(p.Checkpoint.Mark), End: backup.Mark(p.End), Position: p.Position}
		if before := after.Stream(s.Name); before != nil && s.After.Seq <= before.End.Seq && before.End.Seq <= s.End.Seq {
			var err error
			if s.Continues, err = b.leadsOn(ctx, p, before.End); err != nil {
				return err
			} else if s.Continues {
				s.After = before.End
			}
		}
		m.Streams = append(m.Streams, s)
	}
	hashes, err := b.run.server.Modules(ctx)
	for _, hash := range hashes {
		if after.HasModule(hash) {
			m.Inherited = append(m.Inherited, hash)
		} else {
			m.Modules = append(m.Modules, hash)
		}
	}
	return err
}

// leadsOn reports whether a mark is of this very journal, and not of another cluster's, or of the original of a restored one.
func (b *Backup) leadsOn(ctx context.Context, p *part, from backup.Mark) (bool, error) {
	if from.Seq == p.End.Seq {
		return record.Mark(from) == p.End, nil
	}
	next, err := b.read(ctx, p, from.Seq, from.Seq+1, nil)
	if err != nil {
		return false, err
	}
	data, _, _ := next.Records.Cut()
	_, foreign := from.Reader().Next(from.Seq+1, data)
	return foreign == nil, nil
}

// read returns one record at least: from this host's copy if that has it, or else from the owner's.
func (b *Backup) read(ctx context.Context, p *part, after, through uint64, spare backup.Batch) (batch, error) {
	q := stretch{topology.Stream(p.of.ID), after, through}
	if own := b.run.server.Stream(q.Stream); own.Role().Held {
		if found, err := q.read(ctx, own, spare); found.Count > 0 || !b.run.clustered() {
			return found, orMissing(found, err)
		}
	}
	found, refusal := readRecords.At(ctx, b.run.Mesh, slotOf(p.of), q)
	return found, orMissing(found, refusal.Err())
}

// orMissing leaves an error that came after some records to the next read.
func orMissing(found batch, err error) error {
	if found.Count > 0 {
		return nil
	} else if err == nil {
		return errors.New("its records are gone")
	}
	return err
}

// Write writes the backup. After an error, what it has written will never pass for one.
func (b *Backup) Write(ctx context.Context, out io.Writer) error {
	w, err := backup.NewWriter(out, b.Manifest)
	for i := 0; i < len(b.parts) && err == nil; i++ {
		if err = b.writeStream(ctx, w, i); err != nil {
			err = fmt.Errorf("copying %s: %w; try again", b.Manifest.Streams[i].Name, err)
		}
		b.written.Store(int64(i + 1))
	}
	for i := 0; i < len(b.Manifest.Modules) && err == nil; i++ {
		var wasm []byte
		if wasm, err = b.run.server.Module(ctx, b.Manifest.Modules[i]); err == nil {
			err = w.Module(wasm)
		}
	}
	return w.End(err)
}

func (b *Backup) writeStream(ctx context.Context, w *backup.Writer, i int) (err error) {
	s := &b.Manifest.Streams[i]
	var next batch
	for at := s.After.Seq; at < s.End.Seq; at += next.Count {
		began, before := time.Now(), b.run.handledBytes()
		if next, err = b.read(ctx, &b.parts[i], at, s.End.Seq, next.Records); err == nil {
			err = w.Records(next.Records)
		}
		if b.run.handledBytes() != before {
			nudge.Sleep(ctx, min(time.Since(began), longestRest), nil)
		}
		if err != nil {
			return err
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
