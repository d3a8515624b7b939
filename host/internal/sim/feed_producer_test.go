package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

func (s *sim) newNote() Note {
	s.tags++
	return Note{fmt.Sprint("n", s.tags), pick(s.rand, colours)}
}

func encode(v any) []byte {
	text, err := json.Marshal(v)
	must(err)
	return text
}

func (s *sim) paintBody(p Paint) (tag string, body []byte) {
	note, deeds := s.newNote(), []any{}
	for _, d := range p.Deeds {
		deeds = append(deeds, map[string]any{"tag": d.Tag, "colour": d.Colour, "topic": d.Topic, "key": d.Key, "millis": d.Millis})
	}
	some := labels[s.rand.IntN(2) : 1+s.rand.IntN(2)]
	return note.Tag, encode(map[string]any{"tag": note.Tag, "colour": note.Colour, "labels": some, "deeds": deeds, "stock": p.Stock})
}

// paint is sent once, and may be lost.
func (s *sim) paint(to abi.Address, p Paint) {
	h := s.owner(to)
	if h.Catalog().Types[to.Type] == nil {
		return
	} else if !h.Catalog().Feeds {
		p.Deeds = nil
	}
	tag, body := s.paintBody(p)
	r, refusal := intake.Request(h.Catalog(), (&intake.Command{To: to, Name: "paint", Body: body, Tell: true, Trace: traceOf(tag)}).Identify(s.ids))
	require(refusal == nil, "%s was refused: %v", body, refusal)
	r.Release = h.release(func() {})
	s.do(h, func() { h.Submit(r) })
}

func (s *sim) paintAny() {
	r := s.rand
	p := Paint{Stock: max(r.IntN(6)-3, 0)}
	for range r.IntN(4) {
		deed := Deed{Note: s.newNote(), Millis: span(r)}
		if r.IntN(4) > 0 {
			deed.Topic, deed.Key, deed.Millis = pick(r, topics), pick(r, keys), pick(r, []int64{0, 0, 0, deed.Millis})
		}
		p.Deeds = append(p.Deeds, deed)
	}
	s.paint(pick(r, s.shops), p)
}

// openFetches is how many an endpoint may have open, at the least, before further ones wait.
const openFetches = 64

func (s *sim) floodEndpoint() {
	var p Paint
	for range 3 * openFetches {
		p.Deeds = append(p.Deeds, Deed{Note: s.newNote(), Millis: 5000})
	}
	s.paint(pick(s.rand, s.shops), p)
}

func (h *host) fetching(id entry.ID) bool {
	return slices.ContainsFunc(h.fetches, func(f partition.Fetch) bool { return f.Message == id })
}

// respond is the endpoint.
func (s *sim) respond(h *host) {
	for n := 1 + len(h.fetches)/8; n > 0 && len(h.fetches) > 0; n-- {
		f, reply := take(s.rand, &h.fetches), s.newNote()
		outcome, said := entry.Outcome{Status: problem.OK, Reply: encode(reply)}, Heard{Tag: decode[Note](f.Body).Tag, Reply: reply.Tag}
		if code := pick(s.rand, []string{"", "", "http_503", "http_503", "http_404"}); code != "" {
			outcome, said.Code, said.Reply = entry.Outcome{Status: problem.Rejected, Code: code}, code, ""
		}
		s.oracle.feeds.said[said] = true
		s.do(h, func() { h.Fetched(f, outcome, outcome.Code == "http_503") })
	}
}

// An errand is a request whose items are spread over partitions. Each partition
// gets all of those in its range, again and again until it has answered.
type errand struct {
	homes    []abi.Address
	answered []bool
	// send must put t in a commit. Mine are the indexes of the host's items.
	send func(h *host, mine []int, t *partition.Ticket)
	done func()
}

func (s *sim) addErrand(homes []abi.Address, send func(*host, []int, *partition.Ticket), done func()) {
	s.errands = append(s.errands, &errand{homes, make([]bool, len(homes)), send, done})
}

func (s *sim) runErrand() {
	if len(s.errands) == 0 {
		return
	}
	e := pick(s.rand, s.errands)
	h := s.owner(e.homes[slices.Index(e.answered, false)])
	if !h.Catalog().Feeds || h.Catalog().Types["agent"] == nil {
		return
	}
	var mine []int
	for i, home := range e.homes {
		if h.Range.Holds(home) {
			mine = append(mine, i)
		}
	}
	s.do(h, func() {
		e.send(h, mine, &partition.Ticket{Release: h.release(func() {
			for _, i := range mine {
				e.answered[i] = true
			}
			if at := slices.Index(s.errands, e); at >= 0 && !slices.Contains(e.answered, false) {
				s.errands = slices.Delete(s.errands, at, at+1)
				e.done()
			}
		})})
	})
}

// mostErrands keeps callers from piling up while the hosts refuse them.
const mostErrands = 8

func (s *sim) newPost(topic string) *post {
	note := s.newNote()
	p := &post{Note: note, to: abi.Address{Type: entry.Topics + topic, ID: pick(s.rand, keys)}, outside: true}
	s.oracle.feeds.expect(p)
	return p
}

func (s *sim) publishOne() {
	if len(s.errands) >= mostErrands {
		return
	}
	topic := pick(s.rand, topics)
	p := s.newPost(topic)
	c := (&intake.Command{Body: encode(p.Note), Key: pick(s.rand, []string{"", p.Tag}), Trace: traceOf(p.Tag)}).ToTopic(topic, p.to.ID).Identify(s.ids)
	done := func() {
		require(p.times > 0 || p.notBefore > 0, "not durable: %s was acknowledged, and is not published", p.Tag)
	}
	switch s.rand.IntN(8) {
	case 0:
		p.notBefore = s.wall + span(s.rand)
		c.At = time.UnixMilli(p.notBefore)
	case 1:
		c.Prepare, p.notBefore = &intake.Prepare{CheckAfter: 24 * time.Hour}, never
		done = func() {
			s.addErrand([]abi.Address{p.to}, func(h *host, _ []int, t *partition.Ticket) {
				p.notBefore = 0
				_ = h.CommitPrepared(c.MessageID()) // A repeat may come after it has expired.
				h.Barrier(t)
			}, func() { s.seen["prepared publish"]++ })
		}
	}
	send := func() {
		c := *c
		s.addErrand([]abi.Address{p.to}, func(h *host, _ []int, t *partition.Ticket) {
			r, refusal := intake.Request(h.Catalog(), &c)
			require(refusal == nil, "%s was refused: %v", p.Tag, refusal)
			c.Resent, r.Release = true, func() {
				require(r.Problem == nil, "%s was refused: %v", p.Tag, r.Problem)
				t.Release()
			}
			h.Submit(r)
		}, done)
	}
	if send(); c.Key != "" && c.Prepare == nil {
		s.repeats = append(s.repeats, send)
	}
}

func (s *sim) publishBatch() {
	if len(s.errands) >= mostErrands {
		return
	}
	topic, name := pick(s.rand, topics), s.newNote().Tag
	var posts []*post
	var homes []abi.Address
	var items []entry.Item
	last := map[string]*post{}
	for range 1 + s.rand.IntN(pick(s.rand, []int{4, 12})) {
		p := s.newPost(topic)
		p.after, last[p.to.ID] = last[p.to.ID], p
		posts, homes, items = append(posts, p), append(homes, p.to), append(items, entry.Item{ID: s.ids.Mint(p.to), Key: p.to.ID, Data: encode(p.Note)})
	}
	send := func() {
		s.addErrand(homes, func(h *host, mine []int, t *partition.Ticket) {
			var parcel []entry.Item
			for _, i := range mine {
				parcel = append(parcel, items[i])
			}
			h.PublishBatch(topic, name, parcel)
			h.Barrier(t)
		}, func() {
			for _, p := range posts {
				require(p.times > 0, "not durable: the batch of %s was acknowledged, and that is not published", p.Tag)
			}
		})
	}
	send()
	s.repeats = append(s.repeats, send)
}

func (s *sim) publishAgain() {
	if len(s.repeats) > 0 && len(s.errands) < mostErrands {
		s.seen["publish repeated"]++
		recent(s, s.repeats)()
	}
}

// stream is a source's partition, which any number of rival senders read.
type stream struct {
	name    string
	records []*inbound
	taken   int // How many are known to be durable.
}

// ingest sends some records, from no later than the first that is not known to be durable.
func (s *sim) ingest() {
	if len(s.errands) >= mostErrands {
		return
	}
	r := s.rand
	st := pick(r, s.streams)
	from := max(st.taken-r.IntN(pick(r, []int{1, 3, 20})), 0)
	to := from + 1 + r.IntN(8)
	for len(st.records) < to {
		s.addRecord(st)
	}
	records := st.records[from:to]
	var homes []abi.Address
	for _, in := range records {
		homes = append(homes, in.Home("mill"))
	}
	s.addErrand(homes, func(h *host, mine []int, t *partition.Ticket) {
		var arrivals []partition.Arrival
		for _, i := range mine {
			if records[i].accepted {
				s.seen["record sent again"]++
			}
			arrivals = append(arrivals, intake.Arrival(h.Catalog(), s.ids, "mill", &records[i].Record))
		}
		h.Ingest(st.name, arrivals)
		h.Barrier(t)
	}, func() {
		for _, in := range records {
			require(in.accepted, "a record vanished: %s was acknowledged, and is not in the journal", in.Body)
		}
		st.taken = max(st.taken, to)
	})
}

func (s *sim) addRecord(st *stream) {
	tag, body := s.paintBody(Paint{})
	in := &inbound{Record: intake.Record{To: pick(s.rand, s.shops), Command: "paint", Body: body}}
	switch s.rand.IntN(12) {
	case 0:
		in.To.ID, in.misfit = "", true
	case 1:
		in.Command, in.misfit = "repaint", true
	}
	for _, earlier := range st.records {
		if in.Number = earlier.Number + 1 + pick(s.rand, []uint64{0, 0, 0, 1 << 32}); earlier.To == in.To {
			in.after = earlier
		}
	}
	st.records, s.oracle.feeds.records[tag] = append(st.records, in), in
}
