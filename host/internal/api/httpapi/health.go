package httpapi

import "github.com/wasmactor/wasmactor/host/internal/rules/problem"

var healthRoutes = []route{
	{"GET", "/healthz", (*call).health, "*", anyone},
	{"GET", "/readyz", (*call).ready, "*", anyone},
}

func (c *call) health() *problem.Problem { return c.raw(problem.OK, []byte(`{"status":"alive"}`)) }

func (c *call) ready() *problem.Problem {
	if c.service.DiskFull() {
		return problem.New(problem.Unavailable, "unavailable", "the host cannot take commands now, since its disk is full; its log says how much to free")
	}
	if !c.service.Ready() { // The cause names paths, and this needs no token.
		return problem.New(problem.Unavailable, "unavailable", "the host cannot take commands now; its log says why")
	}
	return c.raw(problem.OK, []byte(`{"status":"ready"}`))
}
