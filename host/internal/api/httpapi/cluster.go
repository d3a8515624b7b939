package httpapi

import (
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
)

var clusterRoutes = []route{
	{"GET", "/v1/cluster", (*call).cluster, "", readers},
	{"POST", "/v1/cluster/partitions/{id}/split", (*call).split, "", admins},
	{"POST", "/v1/cluster/hosts/{name}/drain", onHost(topology.Drain), "", admins},
	{"DELETE", "/v1/cluster/hosts/{name}/drain", (*call).resumeHost, "", admins},
	{"DELETE", "/v1/cluster/hosts/{name}", onHost(topology.Remove), "", admins},
}

func (c *call) cluster() *problem.Problem { return c.json(problem.OK, c.service.Describe()) }

// started answers that a change is under way, with the cluster as it stands.
func (c *call) started(p *problem.Problem) *problem.Problem {
	if p != nil {
		return p
	}
	c.Response.Header.Set("Location", "/v1/cluster")
	return c.json(problem.Accepted, c.service.Describe())
}

func (c *call) split() *problem.Problem {
	id, err := strconv.Atoi(c.args[0])
	if err != nil {
		return problem.New(problem.NotFound, "unknown_partition", "there is no partition %.100q: its id is a number, as GET /v1/cluster lists them", c.args[0])
	}
	return c.started(c.service.Split(c.requests, id))
}

func onHost(wish topology.Wish) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem { return c.started(c.service.Want(c.requests, c.args[0], wish)) }
}

func (c *call) resumeHost() *problem.Problem {
	return c.done(c.service.Want(c.requests, c.args[0], ""))
}
