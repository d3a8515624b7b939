package sim

import (
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// operate runs work behind a barrier. If it succeeds, check runs when the operator is told so.
func (s *sim) operate(h *host, work func() *problem.Problem, check func()) {
	s.do(h, func() {
		refusal := work()
		h.Barrier(&partition.Ticket{Release: h.release(func() {
			if refusal == nil && check != nil {
				check()
			}
		})})
	})
}

func (s *sim) resume(h *host, actor abi.Address) {
	s.trace("resume %s", actor)
	s.operate(h, func() *problem.Problem { h.Resume(actor); return nil }, nil)
}

func (s *sim) skip(h *host, actor abi.Address) {
	s.trace("skip %s", actor)
	s.oracle.allowed[permit{action: "skip", actor: actor}] = true
	s.operate(h, func() *problem.Problem { h.Skip(actor); return nil }, nil)
}

// handleMessage does to a message what suits its place, as last committed; by now it may be elsewhere.
func (s *sim) handleMessage() {
	if len(s.oracle.ids) == 0 {
		return
	}
	l := s.oracle.letters[recent(s, s.oracle.ids)]
	if mailbox := s.oracle.actor(s.anyActor()).mailbox; len(mailbox) > 0 && s.rand.IntN(2) == 0 {
		l = mailbox[0] // Its turn may be running, or waiting for a retry.
	}
	h := s.owner(l.To)
	id, since := l.ID, s.oracle.position
	action, place, work := "cancel", entry.Cancelled, func() *problem.Problem { return h.Cancel(id) }
	switch choice := s.rand.IntN(4); {
	case l.Place == entry.Dead && choice == 0:
		action, work = "drop", func() *problem.Problem { return h.Dispose(id, partition.Drop) }
	case l.Place == entry.Dead:
		action, place, work = "redrive", entry.Dead, func() *problem.Problem { return h.Dispose(id, partition.Redrive) }
	case l.Hold != nil && choice > 0:
		action, place, work = "commit", entry.Prepared, func() *problem.Problem { return h.CommitPrepared(id) }
	}
	s.trace("%s %s", action, l)
	s.oracle.allowed[permit{action: action, message: id}] = true
	s.operate(h, work, func() {
		require(s.oracle.held(id, since, func(l *letter) bool {
			return l.been[place] && (action != "redrive" || l.redriven) && (action != "commit" || l.been[entry.Queued] || l.been[entry.Scheduled])
		}), "not durable: the %s of %s was acknowledged, and is not in the journal", action, l)
	})
}

// disposeAll redrives or drops a type's dead letters.
func (s *sim) disposeAll(h *host, like abi.Address) {
	filter, action, name := partition.Filter{Type: like.Type}, partition.Redrive, "redrive"
	if s.rand.IntN(3) == 0 {
		action, name = partition.Drop, "drop"
	}
	s.trace("%s all of %s", name, filter.Type)
	s.operate(h, func() *problem.Problem {
		page := partition.Pager[view.Message]{Limit: 1 << 20}
		h.DeadLetters(filter, "", h.End(), &page)
		for _, m := range page.Items {
			id, _ := entry.ParseID(m.MessageID)
			s.oracle.allowed[permit{action: name, message: id}] = m.Type == filter.Type
		}
		h.DisposeSome(filter, action, "", h.End())
		return nil
	}, nil)
}

// configure changes the control journal, whose catalog the others may follow once it is committed.
func (s *sim) configure(change func(*host) error) {
	h := s.route(controlSlot)
	var changed *catalog.Catalog
	s.operate(h, func() *problem.Problem {
		must(change(h))
		changed = h.Catalog()
		return nil
	}, func() {
		require(h.part.followed >= changed.Revision, "not durable: revision %d of the catalog was acknowledged", changed.Revision)
		s.catalogs = append(s.catalogs, changed)
	})
}

func (s *sim) deploy(name string) {
	s.trace("deploy %s", name)
	s.configure(func(h *host) error {
		_, err := h.Deploy(name, s.behaviour.NewGuest().Do)
		return err
	})
}

func (s *sim) changeSettings() {
	name := s.anyActor().Type
	patch := fmt.Appendf(nil, `{"on_failure":%q,"max_mailbox":%s,"retry_after":%s}`,
		pick(s.rand, []string{"restart", "resume", "stop", "escalate", "escalate"}),
		pick(s.rand, []string{"null", "null", "3"}), pick(s.rand, []string{"null", `[]`, `["0s","1ms"]`}))
	s.trace("set %s %s", name, patch)
	s.configure(func(h *host) error {
		if h.Catalog().Types[name] == nil {
			return nil
		}
		return h.Patch(name, patch)
	})
}
