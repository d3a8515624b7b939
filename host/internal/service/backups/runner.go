package backups

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/bucket"
)

const (
	lookEvery = 200 * time.Millisecond
	// A failed backup is tried again after firstRetry, and then after each laterRetry, unless the next is due sooner.
	firstRetry, laterRetry = 5 * time.Second, time.Minute
)

var overtaken = problem.New(problem.Conflict, "overtaken", "the schedule has changed")

// Start runs the schedules whenever this host owns the control journal. Calling stop abandons a backup that is being made.
func Start(host service.Service, logger *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	var busy sync.Map
	running.Go(func() {
		for nudge.Sleep(ctx, lookEvery, nil) {
			control := host.Mesh.Route(mesh.ControlSlot).Local()
			if control == nil || !host.Working() {
				continue
			}
			for name, setting := range All(control.Catalog()) {
				if s := load(setting); s == nil || !s.due(host.Engine.Now().UnixMilli()) {
					continue
				}
				if _, already := busy.LoadOrStore(name, true); !already {
					running.Go(func() {
						defer busy.Delete(name)
						(&run{host: host, control: control, name: name, logger: logger.With("schedule", name)}).do(ctx)
					})
				}
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// run is one try at one backup. Until it has noted its end the schedule stays due, so the next owner repeats it.
type run struct {
	stored  // As it began.
	host    service.Service
	control *engine.Session
	name    string
	logger  *slog.Logger
}

func (r *run) do(ctx context.Context) {
	if _, p := change(ctx, r.control, r.name, r.begin); p != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for nudge.Sleep(ctx, lookEvery, nil) && r.control.Context().Err() == nil && r.current(load(r.control.Catalog().Settings[settingPrefix+r.name])) {
			continue
		}
	}()
	made, err := r.backUp(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		r.logger.Error("a scheduled backup failed", "cause", err)
	} else {
		r.logger.Info("made a scheduled backup", "address", made.Address, "bytes", made.Bytes)
	}
	_ = r.note(ctx, func(s *stored, now int64) { r.end(s, now, made, err) }) // If that fails, it is still due.
}

func (r *run) begin(p *partition.Partition, s *stored) (*stored, *problem.Problem) {
	if s == nil || !s.due(p.Now()) { // This host's own clock was only a hint.
		return nil, overtaken
	}
	s.Began = p.Now()
	r.stored = *s
	return s, nil
}

// current is false once the schedule has been changed, paused or deleted.
func (r *run) current(s *stored) bool { return s != nil && s.Series == r.Series && s.Began == r.Began }

func (r *run) note(ctx context.Context, do func(s *stored, now int64)) error {
	_, p := change(ctx, r.control, r.name, func(p *partition.Partition, s *stored) (*stored, *problem.Problem) {
		if !r.current(s) {
			return nil, overtaken
		}
		do(s, p.Now())
		return s, nil
	})
	return p.Err()
}

// backUp returns both a backup and an error if only the pruning fails.
func (r *run) backUp(ctx context.Context) (*Made, error) {
	folder, err := bucket.Open(r.S3)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	longest := r.FullEvery
	if r.AskedFull {
		longest = 1
	}
	parent, err := folder.Parent(ctx, r.Series, longest)
	if err != nil {
		return nil, err
	}
	o, err := folder.Save(ctx, r.Series, func(w io.Writer) error {
		_, err := r.host.Backup(ctx, w, parent)
		return err
	})
	if err != nil {
		return nil, err
	}
	made := &Made{schedule.FormatTime(o.Time.UnixMilli()), folder.Address(o.Name()), o.Parent == "", o.Size}
	all, err := folder.List(ctx)
	if err == nil {
		// This host is still the owner after the listing, so no later one can be extending a chain that is surplus in it.
		err = r.note(ctx, func(s *stored, _ int64) { s.Last = made })
	}
	if err == nil {
		folder.Sweep(ctx, o)
		err = folder.Remove(ctx, all.Of(r.Series).Surplus(o, r.Keep))
	}
	return made, err
}

func (r *run) end(s *stored, now int64, made *Made, err error) {
	retry := laterRetry
	if s.Error == "" {
		retry = firstRetry
	}
	if s.Asked -= r.Asked; s.Asked == 0 && made != nil { // A call that came meanwhile wants a later cut.
		s.AskedFull = false
	}
	s.Began, s.Error = 0, ""
	if s.Next <= r.Began { // One that was only asked for leaves the next where it is.
		s.Next, _ = s.after(r.Began) // It has been checked.
	}
	if s.Next <= now { // Without a rest between backups, no partition could split.
		s.Next, _ = s.after(now)
	}
	if made == nil {
		s.Next = min(s.Next, now+retry.Milliseconds())
	} else {
		s.Last = made
	}
	if err != nil {
		s.Error = strings.ToValidUTF8(problem.Clip(err.Error()), "?")
	}
}
