package cluster

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// churned is far more than the live data, and several of JetStream's files for each partition.
const churned = 64 << 20

// churn fills the journals with tells that cannot be compressed, and leave next to nothing behind.
func (c *cluster) churn() {
	c.t.Helper()
	const size = 64 << 10
	c.note("churn")
	m, noise := c.live()[0], make([]byte, size)
	for range churned / size / spread {
		var batch []Object
		for i := range spread {
			_, _ = rand.Read(noise)
			body := ToJSON(Object{"to": base64.StdEncoding.EncodeToString(noise), "hops": 0})
			batch = append(batch, With(m.TypeOf(c.t, probe).Actor(fmt.Sprint("churn-", i)).Mail("relay", body), "tell", true))
		}
		for i := range spread { // Mail that waits is live data.
			batch = append(batch, m.TypeOf(c.t, probe).Actor(fmt.Sprint("churn-", i)).Mail("echo", Value(i)))
		}
		want := slices.Concat(slices.Repeat([]int{202}, spread), slices.Repeat([]int{200}, spread))
		Equal(c.t, "statuses", Statuses(m.Batch(c.t, Lines(batch...))), want)
	}
}

func trimmed(v view) error {
	var total int64
	for _, p := range v.Partitions {
		total += p.JournalBytes
	}
	return Unless(total < churned/8, "the journals hold %d bytes after %d were written", total, churned)
}

func diskUse(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // Files come and go.
			total += info.Size()
		}
		return nil
	})
	return total
}

func TestAStandaloneJournalStaysBoundedAndStillRebuildsTheState(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	m := c.form(1, workload...)[0]
	journal := filepath.Join(m.Dir, "journal")
	modules := diskUse(journal)
	l := c.startLoad(Random(t), patient)
	c.churn()
	l.finish()
	c.recovered(trimmed)
	c.eventually("the disk to be given back", func() error {
		grown := diskUse(journal) - modules
		return Unless(grown < churned/2, "%s has grown by %d bytes", journal, grown)
	})

	c.kill(m)
	c.wipe(m, "state")
	c.start(m)
	c.recovered()
	l.verify()
}

func TestHostsCatchUpWithATrimmedJournal(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.form(3, workload...)
	l := c.startLoad(Random(t), patient)

	// Once ownership is even, the host serves a part of what is verified.
	c.step("one that was away", func(*testing.T) {
		c.terminate(hosts[2])
		c.recovered()
		c.churn()
		l.finish()
		c.recovered(trimmed)
		c.start(hosts[2])
		c.settle(caughtUp)
		l.verify()
	})
	c.step("one that is wiped", func(*testing.T) {
		c.kill(hosts[0])
		c.wipe(hosts[0], "")
		c.start(hosts[0])
		c.settle(caughtUp)
		l.verify()
	})
	c.step("all, with no state folder", func(*testing.T) {
		c.kill(hosts...)
		for _, m := range hosts {
			c.wipe(m, "state")
		}
		c.start(hosts...)
		c.recovered(caughtUp, trimmed)
		l.verify()
	})
}
