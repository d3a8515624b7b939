package httpapi

import (
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/access"
)

// call is one request.
type call struct {
	*fasthttp.RequestCtx
	*server
	args     [3]string // From the path, decoded.
	reserved int64     // Its share of server.buffered.
	read     bool
	caller   *access.Caller // Nil on a route that needs no token.
	matched  *route         // Nil if none fits.
	staying  bool
	noted    any // The detail of its audit record.
}

func (c *call) actor() abi.Address { return abi.Address{Type: c.args[0], ID: c.args[1]} }
