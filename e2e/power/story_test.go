package power

import (
	"fmt"
	"path"
	"strings"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

// story is a site's life. The writers go on from the end of its first step.
var story = []struct {
	name string
	do   func(*site)
	dear bool // On three hosts, which go through it only with -cuts.
}{
	{"founding", (*site).found, false},
	{"appends", (*site).appends, false},
	{"deploys", (*site).deploy, true},
	{"tokens", (*site).grantAndRevoke, false},
	{"churn", (*site).churn, true},
	{"split", (*site).split, false},
	{"compaction", (*site).eraseAndCompact, false},
	{"restart", (*site).restart, true},
}

func (s *site) insist(method, path, body string) Response {
	return s.hosts[0].Insist(s.t, method, path, body)
}

func (s *site) found() {
	s.start()
	s.insist("PUT", "/v1/types/probe/module", string(probe.Wasm)).Has(`{"version":1}`)
	s.startWriters()
}

// appends also looks at the disks, since hosts that have lost everything do not say so, but wait for one that has not.
func (s *site) appends() {
	s.write(3)
	value, holders := "~!@^;_*(?", 0 // Like nothing else, so that no compressor splits it.
	s.hosts[0].TypeOf(s.t, probe).Fresh().Insist("append", Value(value), Key("k")).Is(200)
	for _, image := range powerfs.Images(powerfs.Loss{}, s.allDisks()...) {
		for path, content := range image.Files() {
			if strings.HasSuffix(path, ".blk") && strings.Contains(content, value) {
				holders++
				break
			}
		}
	}
	Check(s.t, Unless(holders > len(s.hosts)/2, "a write was lost: a cut would leave it on %d of %d disks", holders, len(s.hosts)))
}

func (s *site) deploy() {
	for i, wasm := range [][]byte{counter.Wasm, counter.Rebuilt} {
		s.insist("PUT", "/v1/types/counter/module", string(wasm)).Has(`{"type":"counter"}`)
		s.promise(func(s *site) {
			version := Decode[struct{ Version int }](s.insist("GET", "/v1/types/counter", "").Is(200)).Version
			Check(s.t, Unless(version > i, "a deploy was lost: the version is %d", version))
			s.hosts[0].TypeOf(s.t, counter).Fresh().Insist("add", `{"by":1}`, Key("k")).Replies(Value(1))
		})
	}
}

func (s *site) grantAndRevoke() {
	for _, status := range []int{200, 401} {
		made := Decode[struct{ ID, Token string }](s.insist("POST", "/v1/tokens", ToJSON(Object{"name": Unique("t"), "role": "read"})).Is(201))
		if status == 401 {
			s.insist("DELETE", "/v1/tokens/"+made.ID, "") // A repeat gets 404.
		}
		s.promise(func(s *site) {
			s.hosts[0].Insist(s.t, "GET", "/v1/types/probe", "", Header("Authorization", "Bearer "+made.Token)).Is(status)
		})
	}
}

// churn fills several of one journal's blocks with mail that leaves nothing behind, so that a checkpoint and a trim follow.
func (s *site) churn() {
	const size, total = 600 << 10, 18 << 20
	for n := range total / size {
		a := s.hosts[0].TypeOf(s.t, probe).Actor(writers[0].actor)
		a.Insist("relay", ToJSON(Object{"to": noise(n, size), "hops": 0})).Is(200)
	}
	s.write(1)
}

// secret is too short and random for a compressor to split.
var secret = noise(1<<15, 12)

// confidant has the secret once, however often it is asked for.
func (s *site) confidant() Actor {
	a := s.hosts[0].TypeOf(s.t, probe).Actor("confidant")
	a.Insist("append", Value(secret), Key("k")).Is(200)
	return a
}

func (s *site) holdsNoSecret(loss powerfs.Loss) {
	s.t.Helper()
	for _, image := range powerfs.Images(loss, s.allDisks()...) {
		for path, content := range image.Files() {
			Check(s.t, Unless(!strings.Contains(content, secret), "what was erased is back in %s", path))
		}
	}
}

func (s *site) split() {
	s.confidant() // So that the secret may be in a journal that ends.
	count := len(s.hosts)
	id := s.hosts[0].Partitions(s.t, count)[0].ID
	for name, content := range powerfs.Images(powerfs.Loss{Keep: 1}, s.allDisks()...)[0].Files() {
		if path.Base(name) == "meta.inf" && strings.Contains(content, fmt.Sprintf(`"stream":"P%d"`, id)) {
			s.ledger.Lock()
			s.ledger.ending = path.Base(path.Dir(name))
			s.ledger.Unlock()
		}
	}
	s.insist("POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", id), "") // A repeat is refused.
	s.promise(func(s *site) { s.hosts[0].Partitions(s.t, count+1) })
	s.hosts[0].Partitions(s.t, count+1)
	s.write(1)
}

func (s *site) eraseAndCompact() {
	a := s.confidant()
	s.insist("DELETE", a.Path(""), "") // A repeat gets 404.
	s.promise(func(s *site) { s.insist("GET", a.Path(""), "").Is(404) })
	s.insist("POST", "/v1/compact", "").Is(200)
	s.holdsNoSecret(powerfs.Loss{})
	s.promise(func(s *site) { s.holdsNoSecret(powerfs.Loss{Keep: 1}) })
	s.write(1)
}

func (s *site) restart() {
	s.hosts[len(s.hosts)-1].Terminate(s.t)
	s.start()
	s.write(1)
}
