package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var costly = flag.Bool("costly", false, "also try the limits that take minutes or gigabytes to reach, and all of them across a cluster")

var inflater = &Module{Name: "inflater", Dir: "e2e/testdata/inflater"}

// A limit is one that the manual states.
type limit struct {
	name string
	most int
	// try asks for so much, and says what came of it.
	try func(s site, n int) verdict
	// One more gets this status, and a detail with these words. The status is 0 where no caller waits to be told.
	status int
	words  string
	// slack is how far on either side the limit is tried, where it also counts bytes that a test does not know.
	slack int
	// kept checks what the most has left stored.
	kept   func(s site, n int)
	costly bool
}

// site is where one side of one limit is tried.
type site struct {
	*testing.T
	*Host
	name string // For whatever it makes.
}

func (s site) probe() Actor    { return s.TypeOf(s.T, probe).Actor(s.name) }
func (s site) inflater() Actor { return s.TypeOf(s.T, inflater).Actor(s.name) }

func (s site) do(method, path, body string, options ...Option) verdict {
	return verdictOf(s.Do(s.T, method, path, body, options...))
}

type verdict struct {
	status int
	detail string
}

var allowed = verdict{status: 200}

func verdictOf(r Response) verdict {
	if r.Status/100 == 2 {
		return allowed
	}
	return verdict{r.Status, Decode[Problem](r).Detail}
}

// tryLimits returns checks of what the limits have left stored.
func tryLimits(t *testing.T, h *Host) map[string]func(*testing.T) {
	kept := map[string]func(*testing.T){}
	for _, l := range limits {
		if l.costly && !*costly {
			continue
		}
		under, most := Unique("under"), l.most-l.slack
		t.Run(l.name, func(t *testing.T) {
			Equal(t, "just under the limit", l.try(site{t, h, under}, most), allowed)
			if l.kept != nil {
				check := func(t *testing.T) { l.kept(site{t, h, under}, most) }
				kept[l.name+" is kept"] = check
				check(t)
			}
			refusal := l.try(site{t, h, Unique("over")}, l.most+1+l.slack)
			Equal(t, "the status just over the limit, with "+refusal.detail, refusal.status, l.status)
			Mentions(t, refusal.detail, l.words)
		})
	}
	return kept
}

// staysSmall checks the most memory that a process has had, where the system tells.
func staysSmall(t *testing.T, h *Host) {
	t.Helper()
	most := 768
	if *costly {
		most = 2048
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.Pid()))
	if found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); found != nil {
		peak, _ := strconv.Atoi(string(found[1]))
		t.Logf("the host has had %d MiB resident", peak>>10)
		Check(t, Unless(peak>>10 <= most, "that is over %d MiB", most))
	}
}

func TestEachLimitAllowsTheMostAndRefusesOneMore(t *testing.T) {
	Check(t, shared.Install(inflater))
	Parallel(t)
	h := StartHost(t, probe, inflater)
	kept := tryLimits(t, h)
	staysSmall(t, h)
	h.Kill(t)
	Check(t, os.RemoveAll(filepath.Join(h.Dir, "state")))
	h.Start(t)
	for name, check := range kept {
		t.Run(name, check)
	}
	staysSmall(t, h)
	if *costly {
		t.Run("across hosts", limitsAcrossHosts)
	}
}

// limitsAcrossHosts calls a host that owns nothing, so that everything takes a hop.
func limitsAcrossHosts(t *testing.T) {
	c := NewCluster(t).Start(t, probe, inflater)
	c[0].Insist(t, "POST", "/v1/cluster/hosts/a/drain", "").Is(202)
	Eventually(t, func() (err error) {
		for _, p := range c[0].Partitions(t, len(c)) {
			if c.Owner(p) == c[0] {
				err = fmt.Errorf("the drained host still owns partition %d", p.ID)
			}
		}
		return err
	})
	tryLimits(t, c[0])
	for _, h := range c {
		staysSmall(t, h)
	}
}

func TestABatchGetsRepliesFarLargerThanItself(t *testing.T) {
	Check(t, shared.Install(inflater)) // Not in parallel, since it may build the module.
	Parallel(t)
	a := shared.TypeOf(t, inflater).Fresh()
	var lines []Object
	var want, got []int
	for i := range 10 {
		lines, want = append(lines, a.Mail("reply", ToJSON(Object{"bytes": mebibyte + i}))), append(want, mebibyte+i)
	}
	answers := shared.Batch(t, Lines(lines...)+"not JSON\n")
	for _, r := range answers[:len(answers)-1] {
		got = append(got, len(r.Is(200).Body))
	}
	Equal(t, "the replies' sizes", got, want)
	Mentions(t, answers[len(lines)].Is(400).Body, "line 11")
}
