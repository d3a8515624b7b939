package memhost_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/memhost"
)

var rewrite = flag.Bool("rewrite", false, "write the transcripts' output instead of checking it")

// In a transcript, each line that starts with "> " is a command, and the indented lines after it are its output.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no transcripts", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			s := &stage{t: t, host: memhost.New(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), shown: map[string]bool{}}
			s.must(err)
			s.play("deploy")
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, "  ") {
					s.out.WriteString(line)
				}
				if command, ok := strings.CutPrefix(line, "> "); ok {
					s.play(strings.TrimSpace(command))
				}
			}
			if got := s.out.String(); *rewrite {
				s.must(os.WriteFile(path, []byte(got), 0o644))
			} else if got != string(want) {
				t.Errorf("the output differs; run with -rewrite and read the diff. It is now:\n%s", got)
			}
		})
	}
}

// cast is the ids that a transcript may use.
var cast = []string{"a", "b", "c"}

type stage struct {
	t     *testing.T
	host  *memhost.Host
	out   strings.Builder
	shown map[string]bool
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) say(format string, args ...any) { fmt.Fprintf(&s.out, "  "+format+"\n", args...) }

func at(id string) abi.Address { return abi.Address{Type: "puppet", ID: id} }

func (s *stage) play(command string) {
	h, w := s.host, &words{command}
	switch verb := w.next(); verb {
	case "tell", "ask":
		to := at(w.next())
		m, err := h.Send(memhost.Command{To: to, Name: "do", Body: fmt.Appendf(nil, `{"line":%q}`, w.rest), Tell: verb == "tell"})
		if refusal, ok := errors.AsType[*memhost.Problem](err); ok {
			s.say("refused: %s", refusal.Code)
		} else if s.must(err); verb == "ask" && m.Error != nil {
			s.say("answered: %s", m.Error.Code)
		}
	case "advance":
		s.must(h.Advance(w.duration()))
	case "down":
		s.must(h.Restart(w.duration()))
	case "deploy":
		s.must(h.Deploy("", func() memhost.Guest { return puppet.NewGuest().Do }))
	case "set":
		s.must(h.Configure("puppet", []byte(w.rest)))
	case "resume":
		s.must(h.Resume(at(w.next())))
	case "skip":
		s.must(h.Skip(at(w.next())))
	case "redrive":
		s.must(h.Redrive(h.DeadLetters()[0].MessageID))
	case "why":
		m := h.Mailbox(at(w.next()))
		s.say("%s, %d queued, %d stashed", m.Status, m.Depth, m.Stashed)
	case "timers":
		for _, timer := range h.Timers(at(w.next())) {
			s.say("%s at %s", timer.Name, clock(timer.Due))
		}
	case "topic":
		for _, e := range h.Published("news") {
			s.say("%s %s: %s", clock(e.Time), e.Key, e.Data)
		}
	case "fetches":
		for _, f := range h.Fetches() {
			s.say("%s %s %s", f.Endpoint, f.Method, f.Path)
		}
	case "respond": // To the oldest.
		status, err := strconv.Atoi(w.next())
		s.must(err)
		s.must(h.Respond(h.Fetches()[0].MessageID, status, []byte(w.rest)))
	default:
		s.t.Fatalf("there is no command %q", verb)
	}
	s.showNews()
}

func clock(rfc3339 string) string { return rfc3339[len("2030-01-01T"):len("2030-01-01T00:00:00")] }

// showNews shows new events, by time and then by actor, and new dead letters.
func (s *stage) showNews() {
	var events []string
	for _, id := range cast {
		for _, e := range s.host.Events(at(id)) {
			if s.isNew(fmt.Sprint(id, e.Seq)) {
				events = append(events, clock(e.Time)+" "+id+": "+s.line(e.Data))
			}
		}
	}
	slices.SortStableFunc(events, func(a, b string) int { return strings.Compare(a[:len("00:00:00")], b[:len("00:00:00")]) })
	for _, e := range events {
		s.say("%s", e)
	}
	for _, m := range s.host.DeadLetters() {
		if s.isNew(m.MessageID) {
			s.say("dead letter for %s: %s (%s)", m.ID, s.line(m.Body), m.Error.Code)
		}
	}
}

func (s *stage) isNew(name string) bool {
	defer func() { s.shown[name] = true }()
	return !s.shown[name]
}

func (s *stage) line(data []byte) string {
	var c Do
	s.must(json.Unmarshal(data, &c))
	return c.Line
}
