package cluster

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/google/pprof/profile"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

const mebibyte = 1 << 20

// gauges are what must not grow. The slack is for what differs between two quiet points of a sound host.
var gauges = []struct {
	name  string
	slack float64
	read  func(vitals) float64
}{
	{"heap MiB", 8, func(r vitals) float64 { return sum(r.heap) / mebibyte }},
	{"buffers MiB", 128, func(r vitals) float64 { return r.buffers / mebibyte }},
	{"objects k", 50, func(r vitals) float64 { return r.metrics["go_memstats_heap_objects"] / 1000 }},
	{"resident MiB", 160, func(r vitals) float64 { return r.metrics["process_resident_memory_bytes"] / mebibyte }},
	{"goroutines", 20, func(r vitals) float64 { return sum(r.goroutines) }},
	{"threads", 30, func(r vitals) float64 { return r.metrics["go_threads"] }},
	{"open files", 20, func(r vitals) float64 { return r.metrics["process_open_fds"] }},
	{"files", 30, func(r vitals) float64 { return r.files }},
	{"state MiB", 8, func(r vitals) float64 { return r.state / mebibyte }},
	{"journal MiB", 16, func(r vitals) float64 { return r.journal / mebibyte }},
	{"series", 100, func(r vitals) float64 { return float64(len(r.metrics)) }},
}

// sample is each host at one quiet point.
type sample struct {
	at    time.Duration
	hosts map[*member]vitals
}

type vitals struct {
	metrics               Metrics
	heap, goroutines      map[string]float64 // By where they come from.
	buffers               float64            // The bytes of heap that are left out of that.
	files, state, journal float64
}

// buffering allocates the caches and buffers that have bounds of their own, and are large or small by chance.
var buffering = regexp.MustCompile(`pebble/(v2/)?internal/manual\.|server\.(getMsgBlockBuf|init\.func)|klauspost/compress`)

func sum(parts map[string]float64) (total float64) {
	for _, part := range parts {
		total += part
	}
	return total
}

// measure takes a sample, and keeps its profiles.
func (s *soak) measure(at time.Duration) {
	s.t.Helper()
	for _, m := range s.members {
		m.Client.CloseIdleConnections()
	}
	s.eventually("the hosts to be quiet", func() error {
		for series, value := range Scrape(s.t, s.members[0].Host, s.members[1].Host, s.members[2].Host) {
			if name, _, _ := strings.Cut(series, "{"); value != 0 && slices.Contains(backlogs, name) {
				return fmt.Errorf("%s is %g", series, value)
			}
		}
		return nil
	})
	now := sample{at, map[*member]vitals{}}
	for _, m := range s.members {
		var r vitals
		s.profile(m, "heap") // Pooled buffers survive one collection.
		r.heap = s.profile(m, "heap")
		r.metrics, r.goroutines = Scrape(s.t, m.Host), s.profile(m, "goroutine")
		for origin, size := range r.heap {
			if buffering.MatchString(origin) {
				r.buffers += size
				delete(r.heap, origin)
			}
		}
		r.state, r.journal = float64(diskUse(filepath.Join(m.Dir, "state"))), float64(diskUse(filepath.Join(m.Dir, "journal")))
		_ = filepath.WalkDir(m.Dir, func(string, fs.DirEntry, error) error { r.files++; return nil })
		now.hosts[m] = r
	}
	s.samples = append(s.samples, now)
	s.t.Log(s.table(s.samples[len(s.samples)-1:], s.steady))
}

// backlogs are the metrics that are zero once a round has been cleared up.
var backlogs = []string{
	"wasmactor_watches", "wasmactor_mailbox_messages", "wasmactor_stashed_messages", "wasmactor_stuck_actors",
	"wasmactor_retrying_actors", "wasmactor_dead_letters",
}

// profile returns the bytes in use, or the goroutines, by the last few calls of their stacks.
func (s *soak) profile(m *member, name string) map[string]float64 {
	s.t.Helper()
	body := m.Insist(s.t, "GET", "/v1/profiles/"+name, "").Is(200).Body
	s.keep(fmt.Sprintf("%s-%s-%d.pprof", m, name, len(s.samples)+1), body)
	p, err := profile.ParseData([]byte(body))
	Check(s.t, err)
	origins := map[string]float64{}
	for _, each := range p.Sample {
		var calls []string
		for _, at := range each.Location {
			for _, line := range at.Line {
				if !strings.HasPrefix(line.Function.Name, "runtime.") {
					calls = append(calls, strings.TrimPrefix(line.Function.Name, "github.com/"))
				}
			}
		}
		origins[strings.Join(calls[:min(len(calls), 3)], " < ")] += float64(each.Value[len(each.Value)-1])
	}
	return origins
}

func (s *soak) table(samples []sample, hosts ...*member) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(w, "\nhost\tat\t")
	for _, g := range gauges {
		fmt.Fprint(w, g.name, "\t")
	}
	for _, m := range hosts {
		for _, each := range samples {
			fmt.Fprintf(w, "\n%s\t%s\t", m, each.at.Round(time.Second))
			for _, g := range gauges {
				fmt.Fprintf(w, "%.4g\t", g.read(each.hosts[m]))
			}
		}
	}
	fmt.Fprintln(w)
	w.Flush()
	return text.String()
}

// judgeGrowth compares the least of each host's late samples with the most that
// any host had early, since a leak raises the floor and chance does not.
func (s *soak) judgeGrowth() {
	t, n := s.t, len(s.samples)
	window := max(1, n/8)
	var shown []sample
	for i, each := range s.samples {
		if i%window == 0 || i == n-1 {
			shown = append(shown, each)
		}
	}
	t.Logf("at quiet points; %s was never restarted:%s", s.steady, s.table(shown, s.members...))
	if n < 3 {
		t.Logf("%d rounds are too few to show growth", n)
		return
	}
	warm := max(1, n/12) // The rounds in which caches fill, and keys begin to expire.
	early, late := s.samples[warm:warm+window], s.samples[n-window:]
	for _, m := range s.members {
		for _, g := range gauges {
			var before, after []float64
			for i := range window {
				for _, r := range early[i].hosts {
					before = append(before, g.read(r))
				}
				after = append(after, g.read(late[i].hosts[m]))
			}
			if most, least := slices.Max(before), slices.Min(after); least > most+g.slack {
				t.Errorf("%s has grown at %s: from at most %.4g to at least %.4g, where %g more are allowed", g.name, m, most, least, g.slack)
			}
		}
	}
	first, last := early[0].hosts[s.steady], late[window-1].hosts[s.steady]
	t.Logf("from sample %d to %d %s gained most in bytes of heap:\n%sand in goroutines:\n%s", warm+1, n, s.steady,
		gains(first.heap, last.heap), gains(first.goroutines, last.goroutines))
}

func gains(before, after map[string]float64) (text string) {
	gain := func(origin string) float64 { return after[origin] - before[origin] }
	origins := slices.SortedFunc(maps.Keys(after), func(a, b string) int { return cmp.Compare(gain(b), gain(a)) })
	for _, origin := range origins[:min(len(origins), 6)] {
		if gain(origin) > 0 {
			text += fmt.Sprintf("%+10.0f %s\n", gain(origin), origin)
		}
	}
	return text
}
