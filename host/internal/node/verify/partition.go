package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// A base is a state that the journal's records can be replayed on: the folder's, the checkpoint's, or an empty one.
type base struct {
	mark          record.Mark
	position      uint64 // Zero if it is not known.
	configuration state.Configuration
}

// partition returns the types and settings that it holds, or nil if those cannot be had.
func (x *examination) partition(p topology.Partition, m *topology.Map) (*catalog.Catalog, error) {
	name := topology.Stream(p.ID)
	st, err := x.files.Stream(name, x.progress)
	if err != nil {
		return nil, err
	}
	if x.mendable(st.Beside...); st.Exists {
		x.Journals++
		x.Records += st.Last - max(st.First, 1) + 1
	}
	folder, err := x.folder(p, st)
	if err != nil {
		return nil, err
	}
	if !x.files.Clustered && !x.reaches(p, st, folder) {
		return nil, nil
	}
	if folder != nil && (folder.mark.Seq+1 < st.First || folder.mark.Seq > st.Last) {
		folder = nil // The journal has been trimmed past it or, in a cluster, has yet to get that far again.
	}
	own, err := x.ownBase(p, m, st)
	from := cmp.Or(own, folder)
	if own != nil && folder != nil && folder.mark.Seq < own.mark.Seq {
		from = folder
	}
	if err == nil && from != nil {
		err = x.replay(st, from, folder)
	}
	switch {
	case x.ctx.Err() != nil, errors.As(err, new(*fs.PathError)), errors.Is(err, record.ErrNewer), errors.Is(err, entry.ErrUnknownKind):
		return nil, cmp.Or(x.ctx.Err(), err)
	case err != nil:
		x.lost("the journal %s, or its state folder, is not as it was written: %s", name, strings.TrimPrefix(err.Error(), record.ErrDamaged.Error()+": "))
		return nil, nil
	case x.files.Clustered: // What this copy lacks is among the journal's flaws, or is still on its way.
	case from == nil:
		x.lost("the journal %s is whole only from record %d on, and neither a checkpoint nor the state folder leads up to that%s", name, st.First, because(st))
	case own == nil:
		x.onlyInState(name, st)
	case st.Damage != nil:
		x.mendable(*st.Damage)
	}
	if from == nil || p.ID != topology.Control && (m != nil || p.ID != 0) {
		return nil, nil
	}
	var types *catalog.Catalog
	failure := state.Guard(func() { types, err = catalog.Of(from.configuration.State()) })
	return types, errors.Join(failure, err)
}

func because(st *journal.Stored) string {
	if st.Damage == nil {
		return ""
	}
	return ": " + st.Damage.What.Error()
}

// reaches reports whether a standalone host's journal has its end.
func (x *examination) reaches(p topology.Partition, st *journal.Stored, folder *base) bool {
	name, reached := topology.Stream(p.ID), st.Reached
	if folder != nil {
		reached = max(reached, folder.mark.Seq)
	}
	switch {
	case !st.Exists && (reached > 0 || p.ID != topology.Control):
		x.lost("the journal %s is gone", name)
	case st.Last < reached:
		x.lost("the journal %s ends at record %d, and once reached %d%s", name, st.Last, reached, because(st))
	default:
		return true
	}
	return false
}

func (x *examination) onlyInState(name string, st *journal.Stored) {
	f := Finding{
		What: fmt.Sprintf("the journal %s is whole only from record %d on, so the state folder is the only copy of what came before%s", name, st.First, because(st)),
		Next: "a host writes a new checkpoint from the state folder; do not delete that until it has",
		Mend: func() error { return nil }, // A new start is all that it takes.
	}
	if st.Damage != nil {
		f.Mend = st.Damage.Mend
	}
	x.Findings = append(x.Findings, f)
}

// folder returns nil unless the state folder can be used.
func (x *examination) folder(p topology.Partition, st *journal.Stored) (b *base, err error) {
	cfg := replica.Config{Dir: filepath.Join(x.dir.State(), topology.Stream(p.ID)), Range: p.Range, Half: p.Parent != nil, Logger: slog.New(slog.DiscardHandler)}
	if _, err := os.Stat(cfg.Dir); errors.Is(err, fs.ErrNotExist) {
		if st.Last > 0 {
			x.note("there is no %s; a host builds it from the journal", cfg.Dir)
		}
		return nil, nil
	}
	b = new(base)
	b.mark, b.position, err = replica.Examine(cfg, func(key, value []byte) error {
		return cmp.Or(b.configuration.Put(key, value), x.progress(int64(len(key)+len(value))))
	})
	switch {
	case x.ctx.Err() != nil, machine.Shortage(err), errors.Is(err, fs.ErrPermission):
		return nil, cmp.Or(x.ctx.Err(), err)
	case errors.Is(err, state.ErrLayout):
		x.note("%s is another release's; a host builds it anew from the journal", cfg.Dir)
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		x.Findings = append(x.Findings, Finding{What: fmt.Sprintf("%s cannot be used: %s", cfg.Dir, cause), Next: "a host rebuilds it from the journal"})
	case p.Range.Width() == 0 && p.ID > 0 && b.mark.Seq == 0: // With no map, a half's state cannot be told from its parent's.
	default:
		return b, nil
	}
	return nil, nil
}

// ownBase returns what a rebuild would start from, or nil if the journal has lost that.
func (x *examination) ownBase(p topology.Partition, m *topology.Map, st *journal.Stored) (*base, error) {
	commit, err := st.LastCheckpoint()
	if err != nil {
		return nil, err
	}
	if commit == nil {
		if st.First > 1 || p.Parent != nil && m.Gone(*p.Parent) {
			return nil, nil
		}
		return new(base), nil
	}
	whole, err := replica.CheckpointIn(commit)
	if err != nil || whole.Mark.Seq+1 < st.First {
		return nil, err
	}
	steps, stop := iter.Pull2(st.After(whole.Mark))
	defer stop()
	b := &base{mark: whole.Mark, position: whole.Of}
	return b, replica.ReadRows(whole, func() ([]byte, error) {
		for {
			if step, err, more := steps(); !more || err != nil || step.Commit != nil {
				return step.Commit, cmp.Or(err, x.progress(int64(len(step.Commit))))
			}
		}
	}, b.configuration.Put)
}

// replay reads every entry after a base, and sees that the folder, which may be nil, stands at one of them.
func (x *examination) replay(st *journal.Stored, from, folder *base) error {
	position := from.position
	for step, err := range st.After(from.mark) {
		if err == nil && step.Commit != nil {
			err = entry.Read(step.Commit, func(at uint64, e entry.Entry) error {
				if position != 0 && at != position+1 {
					return fmt.Errorf("entry %d follows entry %d", at, position)
				}
				position = at
				return state.Guard(func() { from.configuration.Apply(e) })
			})
		}
		if err := cmp.Or(err, x.progress(int64(len(step.Commit)))); err != nil {
			return err
		}
		if folder != nil && step.Mark.Seq == folder.mark.Seq && (step.Mark != folder.mark || position != 0 && position != folder.position) {
			return fmt.Errorf("record %d is not the one that the state folder was built from", step.Mark.Seq)
		}
	}
	return nil
}
