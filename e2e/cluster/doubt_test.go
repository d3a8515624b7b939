package cluster

import (
	"fmt"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestWhatAnOwnerAloneKnowsCountsForNothing(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.form(3, probe)
	c.step("it answers no read", func(t *testing.T) { noReadWithoutPeers(t, c, hosts[0], hosts[1:]) })
	c.step("its lost answers repeat no turn", func(t *testing.T) { forwardedOnce(t, c, hosts[0], hosts[1]) })
}

// For some seconds the host cannot tell frozen peers from ones that have gone on without it.
// Only reads are sent, since one command would hold them all up behind its commit.
func noReadWithoutPeers(t *testing.T, c *cluster, alone *member, peers []*member) {
	var reads []func() Response
	for range spread {
		a := alone.TypeOf(t, probe).Fresh()
		a.Ask("append", Value(1), Key("k")).Is(200)
		for _, rest := range []string{"", "/queries/count", "/events", "/keys/k", "/keys/unused"} {
			reads = append(reads, func() Response { return a.Get(rest) })
		}
	}
	c.settle()
	c.freeze(peers...)
	answers := make(chan Response, len(reads))
	for _, read := range reads {
		go func() { answers <- read() }()
	}
	for range reads {
		r := <-answers
		Check(t, Unless(r.Status == 503 || r.Status == 504, "%s\nwant 503 or 504", r))
	}
	c.thaw(peers...)
	c.settle()
}

// The asks have no keys, and their turns are stored but their answers put off, when the owner of some is killed.
func forwardedOnce(t *testing.T, c *cluster, entrance, lost *member) {
	actor := func(i int) Actor { return entrance.TypeOf(t, probe).Actor(fmt.Sprint("holder-", i)) }
	var answers []func() Response
	for i := range spread {
		answers = append(answers, actor(i).AskLater("hold", `{}`, Param("timeout", Patience.String())))
	}
	for i := range spread {
		actor(i).Reaches("", `{"seq":1}`)
	}
	c.kill(lost)
	c.recovered()
	for i, answer := range answers {
		actor(i).Insist("release", Value("free"), Key("k")).Is(200)
		Equal(t, "the history of "+actor(i).ID, actor(i).EventNames(), []string{"held", "released"})
		if r := answer(); r.Status != 504 { // As it is if the failover was slow.
			r.Replies(`"free"`)
		}
	}
}
