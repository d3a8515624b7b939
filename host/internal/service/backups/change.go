package backups

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// maxSchedules bounds the backups that one host may be making at once.
const maxSchedules = 16

// edit returns the schedule that replaces s. Either is nil if there is none.
type edit func(p *partition.Partition, s *stored) (*stored, *problem.Problem)

// change returns the new setting once it is durable, which also proves that the session still owned the journal.
func change(ctx context.Context, control *engine.Session, name string, e edit) (setting []byte, _ *problem.Problem) {
	refusal := control.Do(ctx, func(p *partition.Partition) *problem.Problem {
		s, refusal := e(p, load(p.Catalog().Settings[settingPrefix+name]))
		if refusal != nil {
			return refusal
		}
		next := s.setting(name)
		if err := p.Configure(next); err != nil {
			return problem.From(err)
		}
		setting = next.Value
		return nil
	})
	return setting, refusal
}

// Missing is the problem of a name that no schedule has.
func Missing(name string) *problem.Problem {
	return problem.New(problem.NotFound, "unknown_backup_schedule", "there is no backup schedule %.200q; GET /v1/backups lists them", name)
}

type putting struct {
	Name       string
	Definition Definition
}

type putAnswer struct {
	Setting []byte
	Made    bool
}

var put = mesh.Define(mesh.Op[putting, putAnswer]{
	Name: "put-backup-schedule", Repeat: mesh.Resend,
	Run: func(ctx context.Context, control *engine.Session, q putting) (a putAnswer, refusal *problem.Problem) {
		a.Setting, refusal = change(ctx, control, q.Name, func(p *partition.Partition, s *stored) (*stored, *problem.Problem) {
			if a.Made = s == nil; a.Made {
				if len(All(p.Catalog())) >= maxSchedules {
					return nil, problem.New(problem.Conflict, "too_many_backup_schedules", "there are %d backup schedules, which is the limit; delete one", maxSchedules)
				}
				s = &stored{Series: newSeries()}
			}
			s.redefine(q.Definition, p.Now())
			return s, nil
		})
		return a, refusal
	},
})

// redefine tries a new place or new keys at once, so that what is wrong with them shows.
func (s *stored) redefine(d Definition, now int64) {
	if s.Definition == d {
		return
	}
	if s.S3 != d.S3 {
		s.Next, s.Error = now, ""
		if !s.Paused {
			s.Asked++
		}
	} else if s.Next > now {
		s.Next, _ = d.after(now) // It has been checked.
	}
	s.Definition, s.Began = d, 0
}

// Put makes a schedule, or replaces its settings.
func Put(ctx context.Context, host service.Service, name string, text []byte) (_ View, made bool, _ *problem.Problem) {
	if err := catalog.CheckName("backup schedule", name); err != nil {
		return View{}, false, problem.New(problem.Invalid, "invalid_name", "%v", err)
	}
	d, err := parse(text)
	if err != nil {
		return View{}, false, problem.New(problem.Invalid, "invalid_settings", "%v", err)
	}
	a, p := put.At(ctx, host.Mesh, mesh.ControlSlot, putting{name, d})
	return Describe(name, a.Setting), a.Made && p == nil, p
}

// Action is something done to a schedule that exists.
type Action struct{ op *mesh.Op[string, []byte] }

// Do returns the schedule as it then is.
func (a Action) Do(ctx context.Context, host service.Service, name string) (View, *problem.Problem) {
	setting, p := a.op.At(ctx, host.Mesh, mesh.ControlSlot, name)
	return Describe(name, setting), p
}

func action(name string, repeat mesh.Repeat, do func(*stored) (keep bool)) Action {
	return Action{mesh.Define(mesh.Op[string, []byte]{
		Name: name + "-backup-schedule", Repeat: repeat,
		Run: func(ctx context.Context, control *engine.Session, name string) ([]byte, *problem.Problem) {
			return change(ctx, control, name, func(_ *partition.Partition, s *stored) (*stored, *problem.Problem) {
				if s == nil {
					return nil, Missing(name)
				} else if !do(s) {
					return nil, nil
				}
				return s, nil
			})
		},
	})}
}

// The actions. Delete leaves the backups in their bucket.
var (
	Run     = action("run", mesh.Resend, func(s *stored) bool { s.Asked++; return true })
	RunFull = action("run-full", mesh.Resend, func(s *stored) bool { s.Asked, s.AskedFull = s.Asked+1, true; return true })
	Pause   = action("pause", mesh.Resend, func(s *stored) bool { s.Paused, s.Asked, s.AskedFull, s.Began = true, 0, false, 0; return true })
	Resume  = action("resume", mesh.Resend, func(s *stored) bool { s.Paused = false; return true })
	Delete  = action("delete", mesh.Never, func(*stored) bool { return false })
)
