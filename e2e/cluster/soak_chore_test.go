package cluster

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// purse declares a snapshot version, so its history can be trimmed. Its one actor lasts the whole run.
var purse = &Module{Name: "purse", Dir: "e2e/evolve/testdata/go/v1"}

const (
	thePurse   = "/v1/actors/purse/lasting"
	keptEvents = 20
)

// startChores starts what operators do, and what retention is to remove. Each is done at least once in a round.
func (f *features) startChores(compacts bool) {
	s := f.soak
	// Its entries go to the hosts' own ports, where only those who happen to be connected would hear them.
	s.subscribe(f.id("passing"), Object{"topic": topic}, Object{"nats": Object{"subject": "news.{key}"}})
	f.marker = rand.Text()
	s.must("POST", f.path(probe, "marked", "/append"), Value(f.marker))

	f.chore("deploys and rollbacks", 20*time.Second, (*client).redeploy)
	f.chore("backups verified", 20*time.Second, func(c *client) { c.backUp(filepath.Join(s.dir, "latest.backup")) })
	f.chore("scrapes", 2*time.Second, (*client).scrape)
	f.chore("expired actors", time.Second, (*client).finishAnActor)
	if compacts {
		f.chore("compactions under load", time.Minute, func(c *client) { c.do(slowly(plain("POST", "/v1/compact", "")), 200) })
	}
	if s.long {
		f.chore("payments, trimmed", 100*time.Millisecond, func(c *client) {
			c.do(c.keyed(ask(thePurse+"/pay", `{"euros":1}`)), 200)
			s.paid++
		})
	}
}

func (f *features) chore(name string, pause time.Duration, do func(*client)) {
	s := f.soak
	c := &client{f.load, f.hosts[s.r.IntN(len(f.hosts))], Fork(s.r)}
	f.running.Go(func() {
		for stopping := false; !stopping && f.ctx.Err() == nil; {
			select {
			case <-f.stopping:
				stopping = true
			case <-f.ctx.Done():
			case <-time.After(time.Duration(c.r.Int64N(int64(2 * pause)))):
			}
			do(c)
			s.counts.add("chores", name, 1)
		}
	})
}

func slowly(req request) request {
	req.slow = true
	return req
}

// redeploy changes the code under the counters, whose histories must not show it.
func (c *client) redeploy() {
	const path = "/v1/types/counter"
	c.expectVersion(c.do(slowly(plain("PUT", path+"/module", string(counter.Rebuilt))), 200, 201), counter.Rebuilt)
	time.Sleep(readPause)
	c.expectVersion(c.do(slowly(plain("POST", path+"/rollback?to=1", "")), 200), counter.Wasm)
}

func (c *client) expectVersion(o outcome, wasm []byte) {
	if want := fmt.Sprintf(`{"sha256":"%x"}`, sha256.Sum256(wasm)); o.Status/100 == 2 && o.Lacks(want) != nil {
		c.surprise("%s\nwant %s", o, want)
	}
}

func (c *client) backUp(file string) {
	if o := c.do(slowly(plain("POST", "/v1/backup", "")), 200); o.Status == 200 {
		err := os.WriteFile(file, []byte(o.Body), 0o600)
		if err == nil {
			err = Run(Binary, "verify", file)
		}
		if err != nil {
			c.surprise("a backup via %s: %v", o.via, err)
		}
	}
}

func (c *client) scrape() {
	for _, path := range []string{"/metrics", "/v1/stats"} {
		c.expect(c.try(c.hosts[c.r.IntN(len(c.hosts))], plain("GET", path, ""), 6), 200)
	}
}

// finishAnActor stops it in the same request, since a late repeat could start it afresh.
func (c *client) finishAnActor() {
	id := c.id(c.serial.Add(1))
	c.do(c.keyed(tell("/v1/actors/"+fleeting+"/"+id+"/send", ToJSON(Object{"to": []Object{
		{"type": fleeting, "id": id, "command": "append", "body": Object{"value": id}},
		{"type": fleeting, "id": id, "command": "stop", "body": Object{}},
	}}))), 202)
}

func (f *features) verifyChores() {
	s := f.soak
	s.t.Helper()
	s.reaches("/v1/subscriptions/"+f.id("passing"), `{"lag":0}`)
	s.must("DELETE", "/v1/subscriptions/"+f.id("passing"), "")
	s.reaches("/v1/actors/"+fleeting, `{"items":[]}`)
	s.reaches("/v1/dead-letters", `{"items":[]}`)
	if s.long {
		s.must("GET", thePurse, "").Has(ToJSON(Object{"seq": s.paid, "state": Object{"euros": s.paid}}))
		s.eventually("the purse's history to be trimmed", func() error {
			kept := len(Decode[struct{ Items []Event }](s.must("GET", thePurse+"/events?limit=1000", "")).Items)
			return Unless(kept >= min(keptEvents, int(s.paid)) && kept <= 10*keptEvents, "it has %d of %d events", kept, s.paid)
		})
	}
}

// verifyTracing expects the spans of a request at the collector. They are not durable, so it goes on asking.
func (f *features) verifyTracing() {
	s := f.soak
	s.t.Helper()
	id := []byte(rand.Text()[:16])
	s.mu.Lock()
	s.traceID, s.traceSeen = id, false
	s.mu.Unlock()
	s.eventually("a request's spans", func() error {
		s.must("POST", f.path(probe, "traced", "/echo"), Value(0), Header("traceparent", "00-"+hex.EncodeToString(id)+"-0000000000000001-01"))
		s.mu.Lock()
		defer s.mu.Unlock()
		return Unless(s.traceSeen, "the collector has none of the trace %x", id)
	})
	s.counts.add("chores", "traces seen", 1)
}

// verifyCompaction expects that no file has the marker, once its actor is erased.
func (f *features) verifyCompaction() {
	s := f.soak
	s.t.Helper()
	s.must("POST", "/v1/compact", "")
	for _, m := range s.members {
		_ = filepath.WalkDir(m.Dir, func(path string, _ fs.DirEntry, _ error) error {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(f.marker)) { // Files come and go.
				s.t.Errorf("after a compaction %s has %s, of an erased actor", strings.TrimPrefix(path, s.dir), f.marker)
			}
			return nil
		})
	}
	s.counts.add("chores", "compactions checked", 1)
}
