// Package loopback finds addresses for servers that must keep theirs through a restart.
package loopback

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// The system hands out ports from above this range, so none is given away while its server is down.
const firstPort, ports = 20000, 10000

var lastPort atomic.Int32

func init() { lastPort.Store(rand.Int32N(ports)) }

// FreeAddr returns another address each time. It leaves it to the server to complain if nothing is free.
func FreeAddr() (addr string) {
	for range ports {
		addr = fmt.Sprint("127.0.0.1:", firstPort+lastPort.Add(1)%ports)
		if ln, err := net.Listen("tcp", addr); err == nil && ln.Close() == nil {
			break
		}
	}
	return addr
}
