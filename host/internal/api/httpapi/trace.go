package httpapi

import (
	"bytes"

	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

// trace returns the caller's, or nil. Two traceparents count as a malformed one.
func (c *call) trace() *entry.Trace {
	parents := c.Request.Header.PeekAll("Traceparent")
	if len(parents) != 1 {
		return nil
	}
	parent := string(parents[0]) // The next peek reuses the list.
	return trace.Parse(parent, string(bytes.Join(c.Request.Header.PeekAll("Tracestate"), []byte{','})))
}
