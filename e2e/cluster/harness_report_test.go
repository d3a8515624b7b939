package cluster

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// note adds to the timeline, and marks the place in each host's log.
func (c *cluster) note(format string, args ...any) {
	line := time.Now().Format("15:04:05.000 ") + fmt.Sprintf(format, args...)
	c.timeline = append(c.timeline, line)
	for _, m := range c.members {
		fmt.Fprintln(m.log, "### test:", line)
	}
}

// close ends the hosts, and either removes their files or reports the failure.
func (c *cluster) close() {
	if err := c.casualties(); err != nil {
		c.t.Error(err)
	}
	failed, last := c.t.Failed(), syscall.SIGKILL
	if failed {
		c.report()
		last = syscall.SIGQUIT // Go answers it with every goroutine's stack.
	}
	for _, m := range c.members {
		if m.Output != nil {
			if m.state == absent {
				m.Signal(Thaw)
			}
			m.End(last)
		}
		if m.Client != nil {
			m.Client.CloseIdleConnections()
		}
		m.log.Close()
	}
	if c.network != nil {
		Check(c.t, c.network.Close())
	}
	if !failed {
		Check(c.t, os.RemoveAll(c.dir))
	}
}

func (c *cluster) report() {
	c.note("failed")
	c.keep("timeline.txt", oneALine(c.timeline))
	c.t.Logf("the timeline ends:\n%s", oneALine(c.timeline[max(0, len(c.timeline)-200):]))
	for _, m := range c.members {
		if m.Output != nil {
			r := m.peek("/v1/cluster")
			c.t.Logf("%s, at %s, sees %s\n%s ends:\n%s", m, m.address, cmp.Or(r.Body, r.String()), m.log.Name(), m.Output.Tail())
		}
	}
	c.t.Logf("logs, data and histories are kept in %s; repeat with -seed %d", c.dir, *Seed)
}

func (c *cluster) keep(name, text string) {
	if err := os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600); err != nil {
		c.t.Error(err)
	}
}
