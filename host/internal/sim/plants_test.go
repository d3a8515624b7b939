package sim

import (
	"flag"
	"os/exec"
	"regexp"
	"testing"

	"github.com/wasmactor/wasmactor/internal/plant"
)

var sow = flag.Bool("plants", false, "build the host with each planted bug, and expect the simulation to fail")

// A bug is one piece of one line of the host, and what it becomes.
type bug struct{ name, file, sound, broken string }

const (
	inPartition  = "../rules/partition/"
	inState      = "../../../store/state/"
	inOutbox     = inPartition + "outbox.go"
	inFeed       = inPartition + "feed.go"
	inTopic      = inPartition + "topic.go"
	inSubscriber = inPartition + "subscriber.go"
	inConsume    = inPartition + "consume.go"
	inIndex      = inPartition + "index.go"
	inGroup      = "../rules/feed/group.go"
	inEntry      = "../../../store/entry/"
	inRecord     = "../../../store/record/record.go"
)

var mailPlants = []bug{
	{"answer before commit", inPartition + "commit.go", "p.open.Tickets = append(p.open.Tickets, t)", "t.Release()"},
	{"no dedup", inPartition + "request.go", `if m.Key == "" {`, "if true {"},
	{"key expires early", inPartition + "expiry.go", "m.Moved+p.Retention <= p.now", "m.Moved+p.Retention/2 <= p.now"},
	{"batch line overtakes", inPartition + "request.go", "if !failure.Unsettled() {", "if true {"},
	{"caller never forgotten", inPartition + "mail.go", "delete(p.callers, m.ID)", "p.callers[m.ID] = nil"},
	{"refused tell vanishes", inPartition + "mail.go", "p.conclude(m, entry.Dead, outcome)", "p.conclude(m, entry.Rejected, outcome)"},
	{"timer not forgotten", inPartition + "effect.go", "p.forgetNamed(self, timerPrefix+e.Key)", "_ = e.Key"},
	{"timer fires early", inPartition + "effect.go", "At: c.job.Time + max(e.Delay, 0)", "At: c.job.Time + max(e.Delay-1, 0)"},
	{"ticks drift", "../rules/schedule/schedule.go", "t.At + (max(now-t.At, 0)/t.Every+1)*t.Every", "now + t.Every"},
	{"reply after time-out", inPartition + "signal.go", "m != nil && m.Place == heldAt", "m != nil"},
	{"stale turn accepted", inPartition + "turn.go", "head.ID != job.Message.ID || head.Time != job.Message.Time || head.Fingerprint != job.Message.Fingerprint", "false"},
	{"turn while stopped", inPartition + "turn.go", "a.Life != entry.Running || ", ""},
	{"turn of replaced code", inPartition + "turn.go", " || p.outdated(job)", ""},
	{"stash reversed", inPartition + "turn.go", "slices.Backward(p.state.Stashed(a))", "p.state.Stashed(a)"},
	{"lost wake-up after a cancel", inPartition + "operate.go", "p.wake(m.To)", "_ = m.To"},
	{"lost wake-up in a crowd", inPartition + "dispatch.go", "l.missed = true", "_ = l"},
	{"lost wake-up after a restart", inPartition + "partition.go", "p.load(name).missed = true", "p.load(name)"},
	{"lost alarm", inPartition + "alarm.go", "min(a.floor, due), min(a.next, due)", "a.floor, min(a.next, due)"},
	{"clock goes back", inPartition + "partition.go", "max(p.now, unixMilli)", "unixMilli"},
	{"event stored unapplied", "../rules/turn/runner.go", "r.apply(job, job.Past.Seq+job.Events, job.Time, e.Name, e.Data)", "_ = e"},
	{"snapshot from the future", inPartition + "snapshot.go", "Seq: job.Past.Seq, Weight", "Seq: a.Seq, Weight"},
	{"older generation read first", inState + "overlay.go", "range slices.Backward(s.sealed) {", "range s.sealed {"},
	{"tombstone lost", inState + "overlay.go", "c.row, c.fresh = r, r == nil", "c.row, c.fresh = r, true"},
	{"fence not checked", inRecord, "(kindFence, nil)", "(kindFence, nil); if store(m.Seq, b) != nil { return m, nil }; store = func(uint64, []byte) error { return nil }"},
	{"failed append ignored", inRecord, "err := store(m.Seq, b); err != nil", "err := store(m.Seq, b); false"},
	{"torn commit kept", inRecord, "\t\tr.parts = nil\n", "\n"},
	{"no barrier", "../rules/inmem/owner.go", "len(c.Entries) == 0 && len(c.Tickets) > 0", "len(c.Entries) == 0 && len(c.Tickets) > 0 && c.Tickets[0].Reply == nil"},

	{"repeated signal taken", inOutbox, "s.Number > received.At(entry.SlotOf(s.From))", "true"},
	{"only repeated mail dropped", inOutbox, "s.Number > received.At(", "s.Mail == nil || s.Number > received.At("},
	{"only mail received", inOutbox, "s.Number > received.At(", "s.Mail != nil && s.Number > received.At("},
	{"watermark not raised", inState + "apply.go", "s.received.Raised(e.From, e.Through)", "s.received.Raised(e.From, 0)"},
	{"watermark raised for all", inState + "apply.go", "s.received.Raised(e.From,", "s.received.Raised(entry.Whole,"},
	{"watermark lowered", inEntry + "range.go", "max(run.n, n)", "n"},
	{"watermarks not stored", inState + "meta.go", "m.received.Code(c)", "_ = m.received"},
	{"other half's signals delivered", inOutbox, " && p.Range.Holds(s.From)", ""},
	{"uncommitted signals delivered", inOutbox, "after := p.acknowledged.Lowest(to)", "after := p.acknowledged.Lowest(to); _, sent = p.state.Outbox()"},
	{"delivery for the parent taken", inOutbox, "d.To != p.Range", "!d.To.Has(p.Range.Lo)"},
	{"delivery leaves a gap", inOutbox, "p.acknowledged.Lowest(to)", "p.acknowledged.At(to.Lo)"},
	{"outbox cleared early", inOutbox, "p.acknowledged.Raised(d.To, d.Through)", "p.acknowledged.Raised(entry.Whole, d.Through)"},
	{"outbox never cleared", inOutbox, "p.acknowledged.Raised(p.Range, sent)", "p.acknowledged"},
	{"outbox forgotten in a failover", inPartition + "partition.go", "delivered, _ := s.Outbox()", "_, delivered := s.Outbox()"},
	{"other half's alarms rung", inState + "read.go", "!s.span.Has(id.Slot()) || visit(int64", "visit(int64"},
	{"other half's dead letters listed", inState + "read.go", "!s.span.Has(id.Slot()) || visit(string", "visit(string"},
	{"other half's actors woken", inState + "read.go", "!s.span.Holds(abi.Address{Type: typ, ID: string(id)}) || visit(string(id))", "visit(string(id))"},
	{"other half's actors listed", inState + "read.go", "!s.span.Holds(abi.Address{Type: typ, ID: string(id)}) || visit(string(id), ", "visit(string(id), "},
	{"other half's keys expired", inPartition + "expiry.go", "!p.Range.Has(id.Slot())", "false"},
	{"other half's actors counted", inState + "meta.go", "s.actors[s.span.Lo:s.span.Hi]", "s.actors"},
	{"sealed partition owned", inPartition + "partition.go", "s.Closed() && s.Range() == cfg.Range", "false"},
	{"shedding leaves links", inState + "shed.go", "if h.links {", "if false {"},
	{"shedding takes a slot too many", inState + "shed.go", "keep.Hi.FirstID()", "(keep.Hi - 1).FirstID()"},
	{"shedding loses its way", inState + "shed.go", "a := decode(key, value).(*Actor)", "s.drop(key, nil); a := decode(key, value).(*Actor)"},
	{"shedding done only once", inState + "shed.go", "!bytes.Equal(value, done.Buf)", "false"},
	{"ring not traced", inPartition + "adopt.go", "p.send(s)", "_ = s"},
	{"late refusal unlinks a child", inPartition + "adopt.go", "attempt == s.Held", "attempt == s.Held || true"},
	{"resent request taken for new", inPartition + "request.go", "return p.state.Message(m.ID)", "return nil"},
	{"resent line accepted behind the next", inPartition + "request.go", "p.refuseOvertaken(r)", "_ = r"},
	{"stale catalog followed", inPartition + "configure.go", "control.Revision <= p.state.Configured()", "control.Revision == p.state.Configured()"},
}

var feedPlants = []bug{
	{"uncommitted entry delivered", inFeed, "items[i].Position > durable", "false"},
	{"other half's entries shown", inFeed, "return p.Range.Has(item.ID.Slot()) && ", "return "},
	{"publish stirs nobody", inFeed, "p.stir(abi.Address{Type: name, ID: items[i].Key})", "_ = i"},
	{"actor sink not woken", inFeed, "p.chores.forwarding[s] = true", "_ = s"},
	{"filling skips an actor's rest", inFeed, "left > 0 && through == a.Seq", "true"},
	{"filling forgotten", inFeed, "p.chores.filling[typ] = true", "_ = typ"},
	{"feeds before their time", inPartition + "chores.go", "p.catalog.Feeds && ", ""},
	{"event ahead of the filling", inState + "feed.go", "e.Seq != f.NextSeq+1", "false"},
	{"event filled in twice", inState + "feed.go", "f.NextSeq++", "_ = f"},
	{"seek overshoots", inState + "feed.go", "item.Time >= time", "item.Time > time"},
	{"chunk trimmed early", inState + "feed.go", "k.end() <= e.Before", "k.first < e.Before"},
	{"redrive counted for all", inState + "feed.go", "f.mixed = f.End\n", "_ = f\n"},
	{"rewind keeps its pages", inState + "cursor.go", "s.Cursor(e.Name).Ahead > 0", "false"},
	{"floor jumps a gap", inState + "cursor.go", "run.From <= k.Floor && ", ""},

	{"batch published twice", inTopic, "p.tally(name) == 0", "true"},
	{"retention ignores cursors", inTopic, "min(limit, p.state.Cursor(s.name).Floor)", "max(limit, p.state.Cursor(s.name).Floor)"},
	{"retention comes early", inTopic, "oldest+r.Millis <= p.now", "oldest+r.Millis/2 <= p.now"},
	{"record taken twice", inPartition + "tally.go", "a.Number >= next", "a.Number+1 >= next"},
	{"stream's tally expires", inPartition + "tally.go", "Number: next}", "Number: next, Expires: true}"},
	{"tally never expires", inPartition + "tally.go", "p.emit(&entry.Tally{Name: name})", "_ = name"},

	{"cursor reset by any change", inSubscriber, "p.state.Cursor(name).Epoch != s.Epoch", "true"},
	{"leases outlast a rewind", inSubscriber, "old.Epoch == s.Epoch && ", ""},
	{"leases outlast their filter", inSubscriber, "DeepEqual(old.Filter, s.Filter)", "DeepEqual(s, s)"},
	{"older events are from now", inSubscriber, "cursor.Since = p.now", "_ = cursor"},
	{"redrive for every subscription", inSubscriber, " && item.Only == s.Epoch", ""},
	{"slots not kept in order", inSubscriber, "case s.bySlot:", "case false:"},
	{"lag counts what is done", inSubscriber, " - cursor.Ahead", ""},
	{"lag counts the other half", inSubscriber, "p.state.Unmixed(&f)", "uint64(0)"},
	{"done entry delivered", inConsume, "case passed(offset):", "case passed(offset) && false:"},
	{"held entry passed", inConsume, "held++", "skipped.Add(offset)"},
	{"receipt outlasts a rewind", inConsume, "r.Epoch != s.Epoch", "false"},
	{"late ack leaves its entry", inConsume, "s.group.Forget(r.Offset, s.lineOf(items(r.Offset)))", "_ = r"},
	{"ack wakes nobody", inConsume, " || g.Due() == 0", ""},
	{"key overtakes itself", inGroup, "k != nil && (k.lease != l || len(k.waiting) > 0)", "k != nil && k.lease != l && len(k.waiting) > 0"},
	{"lease ends early", inGroup, "l.Until > now", "l.Until > now+20"},
	{"ladder a step short", inGroup, "g.attempts[offset] > len(ladder)", "g.attempts[offset] >= len(ladder)"},
	{"set aside with no letter", inPartition + "setaside.go", "p.deadLetter(s, new(", "func(...any) {}(s, new("},
	{"redrive lost", inPartition + "setaside.go", "gone == nil", "gone == nil && m.Attempts > 1"},
	{"actor told twice", inPartition + "forward.go", "passed(offset) || ", "passed(offset) && false || "},
	{"paused sink runs", inPartition + "forward.go", "case s.Paused:", "case false:"},

	{"fetch lost in a failover", inPartition + "partition.go", "s.BusyTypes(entry.Endpoints)", "[]string{}"},
	{"fetch lost in a flood", inPartition + "fetch.go", "l.missed = true", "_ = l"},
	{"fetch tried past its deadline", inPartition + "fetch.go", " && due < f.Deadline", ""},
	{"index ahead of the filling", inIndex, " || f.Filling", " || f.Filling && false"},
	{"search does not wait", inIndex, "at.Offset >= offset", "true"},
	{"old term kept", inState + "index.go", "!e.Terms.Has(term)", "false"},
	{"other half's actors found", inState + "index.go", "!s.span.Holds(abi.Address{Type: typ, ID: string(id)}) || ", ""},
}

var erasurePlants = []bug{
	{"buried mail shown", inState + "read.go", "if m := s.message(id); !s.IsBuried(m) {", "if m := s.message(id); true {"},
	{"new mail buried", inPartition + "erase.go", "p.now++", "_ = p.now"},
	{"erased entry delivered", inState + "blank.go", "a == nil || a.Incarnation != incarnation", "a == nil || incarnation == 0"},
	{"dead letters of a subscription kept", inPartition + "setaside.go", "p.entrust(from, to, 0)", "_ = from"},
	{"index round lands late", inIndex, "p.Incarnation(e.Actor) == r.incarnations[i]", "i >= 0"},
	{"trimmed before it is taken", inPartition + "retain.go", " || p.taken(typ) < r.feedEnd", ""},
	{"child keeps its parent", inPartition + "signal.go", "p.disown(s)", "_ = s"},
	{"other half's items kept", inPartition + "scrub.go", "gone := !p.has(b.feed, item)", "gone := p.Range.Has(item.ID.Slot()) && !p.has(b.feed, item)"},
}

var caught = regexp.MustCompile(`seed \d+, step .*`)

// Without -plants this only checks that each still fits the source.
func TestPlantedBugsAreCaught(t *testing.T) {
	t.Run("mail", func(t *testing.T) { sowEach(t, mailPlants, "PromisesOfMail") })
	t.Run("feeds", func(t *testing.T) { sowEach(t, feedPlants, "PromisesOfFeeds") })
	t.Run("erasure", func(t *testing.T) { sowEach(t, erasurePlants, "PromisesOfErasure") })
}

func sowEach(t *testing.T, plants []bug, test string) {
	for _, p := range plants {
		t.Run(p.name, func(t *testing.T) {
			overlay, err := plant.Overlay(t.TempDir(), ".", plant.Edit{File: p.file, Old: p.sound, New: p.broken})
			if err != nil {
				t.Fatalf("%v; update the plant, then run `task sim:plants`", err)
			}
			if !*sow {
				return
			}
			out, _ := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-run", test, ".").CombinedOutput()
			// A build error fails the run too, so look for the simulation's own words.
			if how := caught.Find(out); how != nil {
				t.Logf("%.160s", how)
			} else {
				t.Errorf("the quick run did not catch it:\n%s", out)
			}
		})
	}
}
