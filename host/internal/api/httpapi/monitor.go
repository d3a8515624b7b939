package httpapi

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/api/scrape"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	defaultProfile = 10 * time.Second
	longestProfile = time.Minute
)

var monitorRoutes = []route{
	{"GET", "/metrics", (*call).metrics, "", readers},
	{"GET", "/v1/stats", (*call).stats, "", readers},
	{"GET", "/v1/profiles/{name}", (*call).profile, "duration", admins},
}

func (c *call) stats() *problem.Problem { return c.json(problem.OK, c.service.Stats(c.requests)) }

func (c *call) metrics() *problem.Problem {
	text, err := scrape.Text(c.requests, c.service, scrape.Port{Watches: c.streams.count.Load(), CertificateExpires: c.certificate.Expires()})
	if err != nil {
		return problem.New(problem.Failed, "unprintable", "the metrics cannot be written: %v", err)
	}
	write(c.RequestCtx, problem.OK, scrape.ContentType, text)
	return nil
}

func (c *call) profile() (p *problem.Problem) {
	var profile bytes.Buffer
	switch name, known := c.args[0], []string{"cpu", "goroutine", "heap"}; {
	case !slices.Contains(known, name):
		p = problem.NoSuch("unknown_profile", "profile", name, known)
	case name == "cpu":
		p = c.profileCPU(&profile)
	case c.QueryArgs().Has("duration"):
		p = badParameter("only the cpu profile takes a duration; the %s profile is of one moment", name)
	default:
		// The heap's figures are those of the last collection.
		runtime.GC()
		_ = pprof.Lookup(name).WriteTo(&profile, 0) // A buffer takes everything.
	}
	if p == nil {
		write(c.RequestCtx, problem.OK, "application/octet-stream", profile.Bytes())
	}
	return p
}

func (c *call) profileCPU(into *bytes.Buffer) *problem.Problem {
	length := defaultProfile
	if p := c.duration("duration", &length, time.Millisecond); p != nil {
		return p
	} else if length > longestProfile {
		return badParameter("duration is %s, and may be %s at most", length, longestProfile)
	}
	if pprof.StartCPUProfile(into) != nil {
		return problem.New(problem.Conflict, "profiling", "this host is taking a CPU profile already; try again when that has ended")
	}
	defer pprof.StopCPUProfile()
	nudge.Sleep(c.requests, length, nil)
	return nil
}
