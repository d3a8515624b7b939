package httpapi

import "github.com/wasmactor/wasmactor/host/internal/problem"

var compactRoutes = []route{
	{"POST", "/v1/compact", (*call).compact, "", false},
	{"GET", "/v1/compact", (*call).compacting, "", false},
}

func (c *call) compact() *problem.Problem {
	done, p := c.service.Compact(c.requests)
	if p != nil {
		return p
	}
	return c.json(problem.OK, done)
}

func (c *call) compacting() *problem.Problem {
	doing := c.service.Compacting()
	return c.json(problem.OK, struct {
		Running bool   `json:"running"`
		Doing   string `json:"doing,omitzero"`
	}{doing != "", doing})
}
