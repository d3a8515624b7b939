package journal_test

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wasmactor/wasmactor/store/journal/internal/admission"
)

func TestThoseWhoShowNoSecretAreBoundedAndKeepNoHostOut(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	terms, most := hosts[0].Terms(), admission.PortLimits().Strangers
	var dropped atomic.Int64
	call := func() {
		conn, err := net.Dial("tcp", hosts[0].cluster.Listen)
		check(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		go func() {
			// NATS says why when its own time for them is up.
			if said, _ := io.ReadAll(conn); !strings.Contains(string(said), "-ERR") {
				dropped.Add(1)
			}
		}()
	}
	for range most {
		call()
	}
	eventually(t, "the oldest make way", func() bool {
		call()
		return dropped.Load() >= 20
	})
	if routes := hosts[0].Routes(); len(routes) != 2 || hosts[0].Terms() != terms {
		t.Errorf("beside them the routes are %v, and the terms went from %d to %d", routes, terms, hosts[0].Terms())
	}
	late := newHost(t, "d", hosts[0])
	check(t, <-late.begin())
	eventually(t, "a new host has a route to the crowded one", func() bool { return late.Routes()["a"] != 0 })
}
