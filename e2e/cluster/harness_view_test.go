package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// view is what one host knows of the cluster.
type view struct {
	Hosts      []hostView
	Partitions []partition
}

type hostView struct {
	Name         string
	Up, Draining bool
}

type partition struct {
	ID            int
	Owner         string
	Epoch, Actors int64
	Share         float64
	JournalBytes  int64 `json:"journal_bytes"`
	Splitting     bool
	Replicas      []replica
}

type replica struct {
	Host string
	Lag  int64
}

// peek is a GET that does not wait long, for a host that may be stuck.
func (m *member) peek(path string) Response {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return m.Try("GET", path, "", Until(ctx))
}

func (m *member) view() (v view, err error) {
	r := m.peek("/v1/cluster")
	if r.Status != 200 {
		return v, errors.New(r.String())
	}
	return v, json.Unmarshal([]byte(r.Body), &v)
}

func (v view) host(m *member) (hostView, bool) {
	if i := slices.IndexFunc(v.Hosts, func(h hostView) bool { return h.Name == m.name }); i >= 0 {
		return v.Hosts[i], true
	}
	return hostView{}, false
}

func (v view) partition(id int) (partition, bool) {
	if i := slices.IndexFunc(v.Partitions, func(p partition) bool { return p.ID == id }); i >= 0 {
		return v.Partitions[i], true
	}
	return partition{}, false
}

func (v view) ownedBy(m *member) []partition {
	return slices.DeleteFunc(slices.Clone(v.Partitions), func(p partition) bool { return p.Owner != m.name })
}

func (p partition) copyOn(m *member) bool {
	return slices.ContainsFunc(p.Replicas, func(r replica) bool { return r.Host == m.name })
}

// owners is the part of a view that holds still while nothing happens.
func (v view) owners() (text string) {
	for _, p := range slices.SortedFunc(slices.Values(v.Partitions), func(a, b partition) int { return a.ID - b.ID }) {
		text += fmt.Sprintf(" %d:%s@%d", p.ID, p.Owner, p.Epoch)
	}
	return "partition:owner@epoch" + text
}

// eventually polls until the condition returns nil. It gives up at once if a host has died.
func (c *cluster) eventually(what string, condition func() error) {
	c.t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(50 * time.Millisecond) {
		err := condition()
		if err == nil {
			return
		}
		if died := c.casualties(); died != nil {
			c.t.Fatalf("waiting for %s: %v", what, died)
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("waited %s for %s: %v", Patience, what, err)
		}
	}
}

func (c *cluster) casualties() (err error) {
	for _, m := range c.members {
		if (m.state == serving || m.state == absent) && m.HasExited() {
			err = errors.Join(err, fmt.Errorf("%s exited by itself, with status %d", m, m.Wait()))
		}
	}
	return err
}

// await waits until the live hosts agree on the owners, and each one's view meets the conditions.
func (c *cluster) await(what string, conditions ...func(view) error) (agreed view) {
	c.t.Helper()
	c.eventually(what, func() error {
		for i, m := range c.live() {
			v, err := m.view()
			for _, condition := range conditions {
				if err == nil {
					err = condition(v)
				}
			}
			if err == nil && i > 0 && v.owners() != agreed.owners() {
				err = fmt.Errorf("it sees %s, and others %s", v.owners(), agreed.owners())
			}
			if err != nil {
				return fmt.Errorf("at %s: %w", m, err)
			}
			agreed = v
		}
		return nil
	})
	c.note("saw %s: %s", what, agreed.owners())
	return agreed
}

// recovered waits until the live hosts are ready and own every partition, and for any further conditions.
func (c *cluster) recovered(conditions ...func(view) error) view {
	c.t.Helper()
	for _, m := range c.live() {
		c.answers(m, "/readyz", 200)
	}
	return c.await("every partition served", append(conditions, c.whole)...)
}

// settle is recovered, once ownership is even too.
func (c *cluster) settle(conditions ...func(view) error) view {
	c.t.Helper()
	return c.recovered(append(conditions, even)...)
}

func (c *cluster) answers(m *member, path string, status int) {
	c.t.Helper()
	c.eventually(fmt.Sprintf("%d from %s of %s", status, path, m), func() error {
		r := m.peek(path)
		return Unless(r.Status == status, "%s", r)
	})
}

func (c *cluster) whole(v view) error {
	var up, live []string
	for _, h := range v.Hosts {
		if h.Up {
			up = append(up, h.Name)
		}
	}
	for _, m := range c.live() {
		live = append(live, m.name)
	}
	standalone := len(c.live()[0].peers) == 0
	if slices.Sort(up); !standalone && !slices.Equal(up, live) {
		return fmt.Errorf("%s are up, want %s", up, live)
	}
	var shares float64
	for _, p := range v.Partitions {
		if shares += p.Share; !slices.Contains(up, p.Owner) || p.Splitting || !standalone && len(p.Replicas) != 3 {
			return fmt.Errorf("a partition lacks a live owner or three replicas, or is splitting: %+v", p)
		}
	}
	return errors.Join(
		Unless(len(v.Partitions) >= len(up), "%d hosts have %d partitions", len(up), len(v.Partitions)),
		Unless(math.Abs(shares-1) < 0.001, "the shares add up to %g", shares))
}

// even holds if no host owns two partitions more than another.
func even(v view) error {
	owned := map[string]int{}
	for _, h := range v.Hosts {
		if h.Up && !h.Draining {
			owned[h.Name] = 0
		}
	}
	for _, p := range v.Partitions {
		owned[p.Owner]++
	}
	counts := slices.Sorted(maps.Values(owned))
	return Unless(len(counts) > 0 && counts[len(counts)-1]-counts[0] <= 1, "ownership is uneven: %v", owned)
}

func ownsNothing(m *member) func(view) error {
	return func(v view) error { return Unless(len(v.ownedBy(m)) == 0, "%s owns %+v", m, v.ownedBy(m)) }
}

func unlisted(m *member) func(view) error {
	return func(v view) error {
		_, listed := v.host(m)
		return Unless(!listed && !slices.ContainsFunc(v.Partitions, func(p partition) bool { return p.copyOn(m) }), "%s is still in %+v", m, v)
	}
}

// caughtUp holds if no replica lags, so it needs a cluster at rest.
func caughtUp(v view) error {
	for _, p := range v.Partitions {
		if slices.ContainsFunc(p.Replicas, func(r replica) bool { return r.Lag != 0 }) {
			return fmt.Errorf("a replica lags: %+v", p)
		}
	}
	return nil
}

// fenced holds once each of the partitions has been claimed anew.
func fenced(before []partition) func(view) error {
	return func(v view) error {
		for _, old := range before {
			if p, _ := v.partition(old.ID); p.Epoch <= old.Epoch {
				return fmt.Errorf("partition %d was in epoch %d, and is now %+v", old.ID, old.Epoch, p)
			}
		}
		return nil
	}
}

// halved holds once two new partitions have taken the place of one.
func halved(before view, old partition) func(view) error {
	return func(v view) error {
		var halves []partition
		for _, p := range v.Partitions {
			if _, known := before.partition(p.ID); !known {
				halves = append(halves, p)
			}
		}
		_, remains := v.partition(old.ID)
		return Unless(!remains && len(halves) == 2 && math.Abs(halves[0].Share+halves[1].Share-old.Share) < 0.001,
			"partition %d is not split in %+v", old.ID, v.Partitions)
	}
}
