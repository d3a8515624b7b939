package cluster

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path"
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

// A level is something that must not grow.
type level struct {
	name string
	// slack is for what differs between two quiet points of a sound host, and perRound for the data that a round leaves.
	slack, perRound float64
	read            func(vitals) float64
}

// trailPerRound is in MiB. The audit trail and the list of versions are data that no request can remove.
const trailPerRound = 0.05

var levels = []level{
	{"heap MiB", 16, 0, func(v vitals) float64 { return sum(v.heap) / mebibyte }},
	{"buffers MiB", 64, 0, func(v vitals) float64 { return v.buffers / mebibyte }},
	{"objects k", 60, 0, func(v vitals) float64 { return v.metrics["go_memstats_heap_objects"] / 1000 }},
	{"resident MiB", 100, 0, func(v vitals) float64 { return v.metrics["process_resident_memory_bytes"] / mebibyte }},
	{"goroutines", 60, 0, func(v vitals) float64 { return sum(v.goroutines) }},
	{"threads", 30, 0, func(v vitals) float64 { return v.metrics["go_threads"] }},
	{"open files", 30, 0, func(v vitals) float64 { return v.metrics["process_open_fds"] }},
	{"files", 30, 0, func(v vitals) float64 { return v.files }},
	{"state MiB", 2, 0, func(v vitals) float64 { return v.state / mebibyte }},
	{"control MiB", 2, trailPerRound, func(v vitals) float64 { return v.control / mebibyte }},
	{"journal MiB", 16, 2 * trailPerRound, func(v vitals) float64 { return v.journal / mebibyte }},
	{"series", 200, 0, func(v vitals) float64 { return float64(len(v.metrics)) }},
}

// byOrigin has a level for each place that holds memory or goroutines, where a small leak stands out.
func byOrigin(v vitals) (each []level) {
	for origin := range v.heap {
		each = append(each, level{"the heap MiB from " + origin, 6, 0, func(v vitals) float64 { return v.heap[origin] / mebibyte }})
	}
	for origin := range v.goroutines {
		each = append(each, level{"the number of goroutines in " + origin, 20, 0, func(v vitals) float64 { return v.goroutines[origin] }})
	}
	return each
}

// sample is each host at one quiet point.
type sample struct {
	at    time.Duration
	hosts map[*member]vitals
}

type vitals struct {
	metrics          Metrics
	heap, goroutines map[string]float64 // By where they come from.
	buffers          float64            // The bytes of heap that are left out of that.
	files, journal   float64
	state, control   float64 // The bytes of the partitions' folders, and of the control journal's.
}

// buffering allocates the caches and buffers that have bounds of their own, and are large or small by chance.
var buffering = regexp.MustCompile(`\b(manual|s2|zstd|flate)\.|server\.(getMsgBlockBuf|init\.func)`)

// idleWorker is where the HTTP server's spare goroutines wait. After a crowd of connections they take 20 s to end.
const idleWorker = "fasthttp.(*workerPool).workerFunc"

var typeArguments = regexp.MustCompile(`\[.*\]`)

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
	for overdue := time.Now().Add(Patience); !s.restless; time.Sleep(200 * time.Millisecond) {
		err := s.quiet()
		if err == nil {
			break
		}
		if s.restless = time.Now().After(overdue); s.restless {
			s.t.Error(err)
		}
	}
	now := sample{at, map[*member]vitals{}}
	for _, m := range s.members {
		var r vitals
		s.profile(m, "heap") // Pooled buffers survive one collection.
		r.heap = s.profile(m, "heap")
		r.metrics, r.goroutines = Scrape(s.t, m.Host), s.profile(m, "goroutine")
		maps.DeleteFunc(r.goroutines, func(origin string, _ float64) bool { return strings.HasPrefix(origin, idleWorker) })
		for origin, size := range r.heap {
			if buffering.MatchString(origin) {
				r.buffers += size
				delete(r.heap, origin)
			}
		}
		size := func(folder string) float64 { return float64(diskUse(filepath.Join(m.Dir, folder))) }
		r.control, r.journal = size("state/CONTROL"), size("journal")
		r.state = size("state") - r.control
		_ = filepath.WalkDir(m.Dir, func(string, fs.DirEntry, error) error { r.files++; return nil })
		now.hosts[m] = r
	}
	s.samples = append(s.samples, now)
	s.keep("samples.txt", s.table(s.samples, s.members...))
	s.t.Log(s.table(s.samples[len(s.samples)-1:], s.steady))
}

// backlogs are the metrics that are zero once a round has been cleared up.
var backlogs = []string{
	"wasmactor_watches", "wasmactor_mailbox_messages", "wasmactor_stashed_messages", "wasmactor_stuck_actors",
	"wasmactor_retrying_actors", "wasmactor_dead_letters",
}

func (s *soak) quiet() error {
	for _, m := range s.members {
		for series, value := range Scrape(s.t, m.Host) {
			if name, _, _ := strings.Cut(series, "{"); value != 0 && slices.Contains(backlogs, name) {
				return fmt.Errorf("after a round %s is still %g at %s", series, value, m)
			}
		}
	}
	return nil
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
					calls = append(calls, path.Base(typeArguments.ReplaceAllString(line.Function.Name, "")))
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
	for _, g := range levels {
		fmt.Fprint(w, g.name, "\t")
	}
	for _, m := range hosts {
		for _, each := range samples {
			fmt.Fprintf(w, "\n%s\t%s\t", m, each.at.Round(time.Second))
			for _, g := range levels {
				fmt.Fprintf(w, "%.4g\t", g.read(each.hosts[m]))
			}
		}
	}
	fmt.Fprintln(w)
	w.Flush()
	return strings.TrimRight(text.String(), "\n")
}

// judgeGrowth compares the least of each host's last samples with the most that
// any host had early, since a leak raises the floor and chance does not.
func (s *soak) judgeGrowth() {
	t, n := s.t, len(s.samples)
	var shown []sample
	for i, each := range s.samples {
		if i%max(1, n/3/compactEvery*compactEvery) == 0 || i == n-1 {
			shown = append(shown, each)
		}
	}
	t.Logf("%s was never restarted:%s", s.steady, s.table(shown, s.members...))
	if n < leastRounds {
		return
	}
	warm := max(1, n/12) // The rounds in which caches fill, and keys begin to expire.
	early, late := s.samples[warm:warm+max(1, n/4)], s.samples[n-min(compactEvery, max(1, n/4)):]
	for _, m := range s.members {
		for _, l := range slices.Concat(levels, byOrigin(s.samples[n-1].hosts[m])) {
			most, least := 0.0, math.Inf(1)
			for _, each := range early {
				for _, v := range each.hosts {
					most = max(most, l.read(v))
				}
			}
			for _, each := range late {
				least = min(least, l.read(each.hosts[m]))
			}
			if allowed := l.slack + l.perRound*float64(n); least > most+allowed {
				t.Errorf("%s has grown at %s: from at most %.4g to at least %.4g, where %.4g more are allowed", l.name, m, most, least, allowed)
			}
		}
	}
	first, last := early[0].hosts[s.steady], s.samples[n-1].hosts[s.steady]
	t.Logf("from round %d to %d %s gained most in bytes of heap:\n%sand in goroutines:\n%s", warm+1, n, s.steady,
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
