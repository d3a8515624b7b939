package e2e

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var clusterDamages = flag.Int("cluster-damages", 0, "damage a cluster in more ways, and then so many times at random")

var lagging = regexp.MustCompile(`"lag":[1-9]`)

// inPlace garbles some bytes without replacing the file, as a disk would under a running host.
func inPlace(offset func(content []byte, r *rand.Rand) int) harm {
	return func(path string, r *rand.Rand) error {
		content, err := os.ReadFile(path)
		if err != nil || len(content) == 0 {
			return nil // It has been replaced meanwhile.
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil
		}
		defer file.Close()
		at := offset(content, r)
		_, err = file.WriteAt([]byte{content[at] ^ 1<<r.IntN(8)}, int64(at))
		return err
	}
}

var (
	flipEarly   = inPlace(func(b []byte, r *rand.Rand) int { return r.IntN(len(b)/4 + 1) })
	flipALength = inPlace(func([]byte, *rand.Rand) int { return 1 })
)

// rebuilds shows that the journal alone gives every answer.
func rebuilds(t *testing.T, h *Host, questions []question) {
	t.Helper()
	h.Terminate(t)
	isWhole(t, h)
	Check(t, os.RemoveAll(filepath.Join(h.Dir, "state")))
	h.Start(t)
	if !answersRightly(t, h, questions) {
		t.Fatal("the host exited")
	}
}

// JetStream removes a stream's description first, and syncs no step of a deletion.
func TestAJournalThatACrashLeftHalfDeletedKeepsNoHostFromStarting(t *testing.T) {
	Parallel(t)
	const ended = "journal/jetstream/WASMACTOR/streams/P0"
	original := StartHost(t, probe)
	a := original.TypeOf(t, probe).Fresh()
	a.Append("before the split")
	original.Terminate(t)
	before := original.Clone(t)
	original.Start(t)
	original.Insist(t, "POST", "/v1/cluster/partitions/0/split", "")
	original.Partitions(t, 2)
	original.Insist(t, "POST", "/v1/compact", "").Is(200)
	original.Terminate(t)
	for _, lost := range []string{"meta.inf", "meta.sum", "msgs/1.blk"} {
		t.Run(filepath.Base(lost), func(t *testing.T) {
			Parallel(t)
			h := original.Clone(t)
			Check(t, os.CopyFS(filepath.Join(h.Dir, ended), os.DirFS(filepath.Join(before.Dir, ended))))
			Check(t, os.Remove(filepath.Join(h.Dir, ended, lost)))
			isWhole(t, h)
			h.Start(t)
			h.TypeOf(t, probe).Actor(a.ID).Insist("append", Value(2), Key("k")).Replies(Count(2))
			Eventually(t, func() error {
				_, err := os.Stat(filepath.Join(h.Dir, ended))
				return Unless(os.IsNotExist(err), "%s is still there", ended)
			})
		})
	}
}

func TestALoneHostMendsItsJournalFromItsState(t *testing.T) {
	if Parallel(t); Freeze == nil {
		t.Skip("this needs to freeze a host")
	}
	original, questions := checkpointed(t, func(h *Host, t *testing.T) {
		// So that the checkpoint is in a block that no start reads.
		noise := make([]byte, 700_000)
		for i := range 10 {
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise) // It never fails.
			h.Do(t, "POST", "/v1/topics/noise", ToJSON(base64.StdEncoding.EncodeToString(noise))).Is(202)
		}
		h.Terminate(t)
	})
	oldest := "P0/msgs/" + filepath.Base(Find(t, original.Dir, "P0/msgs/*.blk")[0])
	for name, tc := range map[string]struct {
		damage
		running bool
	}{
		"a bit in an old block":             {damage{"journal", oldest, flipEarly}, false},
		"a length, under a running host":    {damage{"journal", oldest, flipALength}, true},
		"settings, under a running host":    {damage{"journal", "CONTROL/msgs/*.blk", flipALength}, true},
		"every description and every index": {damage{"journal", "[mi][en][td][ae][.x]*", flipMany}, false},
	} {
		t.Run(name, func(t *testing.T) {
			Parallel(t)
			h := original.Clone(t)
			if tc.running {
				h.Start(t)
			}
			if tc.doTo(t, h); !tc.running {
				if v := verify(t, h); len(v.Findings) == 0 || v.lost() != "" {
					t.Fatalf("verify finds %+v", v.Findings)
				}
				h.Start(t)
			}
			becomesWhole(t, h)
			rebuilds(t, h, questions)
		})
	}
	t.Run("a state folder that fails is kept while it is the only copy", func(t *testing.T) {
		Parallel(t)
		h := original.Clone(t)
		damage{"journal", oldest, remove}.doTo(t, h)
		manifests := Find(t, filepath.Join(h.Dir, "state"), "P0/MANIFEST-*")
		for _, path := range manifests {
			Check(t, os.Rename(path, path+".away"))
		}
		h.RefusesToStart(t, "journal")
		for _, path := range manifests {
			Check(t, os.Rename(path+".away", path))
		}
		h.Start(t)
		becomesWhole(t, h)
		rebuilds(t, h, questions)
	})
}

func TestAColdReadThatMeetsADamagedTableGetsTheRightAnswer(t *testing.T) {
	Parallel(t)
	original, questions := checkpointed(t, (*Host).Terminate)
	for name, d := range map[string]damage{
		"bits in tables": {"state", "P0/*.sst", flipMany},
		"tables cut":     {"state", "P0/*.sst", cut},
		"a bit in blobs": {"state", "P0/*.blob", flipEarly},
		"blobs missing":  {"state", "P0/*.blob", remove},
	} {
		t.Run(name, func(t *testing.T) {
			h := original.Clone(t)
			h.Start(t)
			if d.doTo(t, h); !answersRightly(t, h, questions) {
				t.Fatal("the host exited")
			}
			if strings.Contains(name, "blobs") { // A small table may be in the cache since the start.
				Mentions(t, h.Output.String(), "rebuilt from the journal")
			}
		})
	}
}

// bank is a cluster, and what each of its counters must come to.
type bank struct {
	Cluster
	t      *testing.T
	rounds int
}

const accounts = 12

// deposit adds one to every counter, and so shows that none has lost or repeated any.
func (b *bank) deposit(through *Host) {
	b.t.Helper()
	b.rounds++
	for i := range accounts {
		a := through.TypeOf(b.t, counter).Actor(fmt.Sprint(i))
		a.Insist("add", `{"by":1}`, Key(fmt.Sprint(b.rounds))).Replies(ToJSON(Object{"value": b.rounds}))
	}
}

// level waits until a host's own files hold all that the others' do.
func (b *bank) level(h *Host) {
	b.t.Helper()
	Eventually(b.t, func() error {
		r := h.Get(b.t, "/v1/cluster")
		return Unless(r.Status == 200 && strings.Count(r.Body, `"lag":0`) >= 6 && !lagging.MatchString(r.Body), "%s", r)
	})
	becomesWhole(b.t, h)
}

func TestADamagedReplicaMendsItselfFromTheOthers(t *testing.T) {
	if Parallel(t); Freeze == nil {
		t.Skip("this needs to freeze a host")
	}
	b := &bank{Cluster: NewCluster(t).Start(t, counter), t: t}
	hurt, others := b.Cluster[0], b.Cluster[1:]
	b.deposit(hurt)
	hurt.Insist(t, "POST", "/v1/compact", "").Is(200)
	b.deposit(hurt)
	down := func(hosts Cluster, end func(*Host, *testing.T), harm func()) {
		for _, h := range hosts {
			end(h, t)
		}
		harm()
		if v := verify(t, hurt); v.lost() != "" {
			t.Fatalf("verify finds %+v", v.Findings)
		}
		for _, h := range hosts {
			h.Start(t)
		}
		b.deposit(hurt)
		b.level(hurt)
	}
	all := func(damages ...damage) func() {
		return func() {
			for _, d := range damages {
				d.doTo(t, hurt)
			}
		}
	}
	down(Cluster{hurt}, (*Host).Kill, all(
		damage{"journal", "P0/msgs/*.blk", flipEarly}, damage{"journal", "P1/msgs/*.blk", remove}, damage{"journal", "P2/meta.sum", flipOne},
		damage{"journal", "OBJ_modules/msgs/*.blk", flipOne}, damage{"journal", "CONTROL/msgs/*.blk", cut},
		damage{"journal", "tav.idx", empty}, damage{"journal", "peers.idx", flipMany}, damage{"state", "P2/*.sst", flipMany}))
	if *clusterDamages == 0 {
		return
	}
	down(b.Cluster, (*Host).Terminate, all(damage{"journal", "snap.*", flipOne}))
	damage{"journal", "P*/msgs/*.blk", flipEarly}.doTo(t, hurt)
	b.level(hurt)
	r := Random(t)
	for range *clusterDamages {
		down(b.Cluster, []func(*Host, *testing.T){(*Host).Kill, (*Host).Terminate}[r.IntN(2)], func() {
			for range 6 {
				harmAtRandom(t, filepath.Join(hurt.Dir, []string{"journal", "journal", "journal", "state"}[r.IntN(4)]), r)
			}
		})
	}

	// Only the mended copy is left to rebuild from.
	b.deposit(hurt)
	b.level(hurt)
	for _, h := range b.Cluster {
		h.Terminate(t)
	}
	Check(t, os.RemoveAll(filepath.Join(hurt.Dir, "state")))
	for _, h := range others {
		Check(t, os.RemoveAll(h.Dir))
	}
	for _, h := range b.Cluster {
		h.Start(t)
	}
	b.deposit(others[0])
}
