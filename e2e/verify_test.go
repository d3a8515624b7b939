package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var damages = flag.Int("damages", 5, "how many directories to damage at random, for each way of going down")

type verified struct {
	Findings []struct {
		What, Next string
		Lost       bool
	}
	Notes             []string
	Journals, Modules int
}

// lost returns the first thing that is, or "".
func (v verified) lost() string {
	for _, f := range v.Findings {
		if f.Lost {
			return f.What
		}
	}
	return ""
}

// footprint is every file and folder, with its content and when it was last written.
func footprint(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := Contents(t, dir)
	files[dir] = ""
	for path := range files {
		info, err := os.Stat(path)
		Check(t, err)
		files[path] += info.ModTime().String()
	}
	return files
}

// verify checks, each time, that nothing was changed and that the exit status fits. A refusal counts as a loss.
func verify(t *testing.T, h *Host) (v verified) {
	t.Helper()
	before := footprint(t, h.Dir)
	var said strings.Builder
	cmd := Command(Binary, "verify", h.Dir, "--json")
	cmd.Stderr = &said
	out, err := cmd.Output()
	if !maps.Equal(before, footprint(t, h.Dir)) {
		t.Fatal("verify has changed the directory")
	}
	if len(out) == 0 && strings.HasPrefix(said.String(), "wasmactord: ") {
		out = []byte(ToJSON(Object{"findings": []Object{{"what": said.String(), "lost": true}}}))
	}
	if json.Unmarshal(out, &v) != nil || (err != nil) != (len(v.Findings) > 0) {
		t.Fatalf("verify ended with %v, and printed %s%s", err, out, &said)
	}
	t.Logf("verify: %s", out)
	return v
}

func isWhole(t *testing.T, h *Host) verified {
	t.Helper()
	v := verify(t, h)
	if len(v.Findings) > 0 {
		t.Fatalf("verify finds %+v", v.Findings)
	}
	return v
}

// becomesWhole waits until a running host has mended all.
func becomesWhole(t *testing.T, h *Host) {
	t.Helper()
	Eventually(t, func() error {
		if time.Sleep(time.Second); h.HasExited() { // Each look is costly.
			t.Fatal("the host exited")
		}
		h.Signal(Freeze)
		still := NewHost(t)
		err := os.CopyFS(still.Dir, os.DirFS(h.Dir))
		if h.Signal(Thaw); err != nil { // The signal takes a moment.
			return err
		}
		v := verify(t, still)
		torn := slices.ContainsFunc(v.Notes, func(note string) bool { return strings.Contains(note, "a crash can cause") })
		return errors.Join(os.RemoveAll(still.Dir), Unless(len(v.Findings) == 0 && !torn, "verify finds %+v", v))
	})
}

// checkpointed is livedIn, with a checkpoint, a trim, a value that Pebble keeps in a blob file, and a tail.
func checkpointed(t *testing.T, goDown func(*Host, *testing.T)) (*Host, []question) {
	t.Helper()
	h, questions := livedIn(t, func(*Host, *testing.T) {})
	k := h.TypeOf(t, probe)
	large, late := k.Fresh(), k.Fresh()
	large.Append(strings.Repeat("large", 8000))
	h.Do(t, "POST", "/v1/compact", "").Is(200)
	late.Append("after the checkpoint")
	questions = append(questions, question{method: "GET", path: large.Path("/events")}, question{method: "GET", path: late.Path("")})
	for i, q := range questions {
		questions[i].want = h.Do(t, q.method, q.path, q.body, q.options...)
	}
	goDown(h, t)
	return h, questions
}

// harmAtRandom picks a kind of file first, so that the kinds of which there are few have their turn.
func harmAtRandom(t *testing.T, dir string, r *rand.Rand) (path string) {
	t.Helper()
	kinds := map[string][]string{}
	Check(t, filepath.WalkDir(dir, func(path string, f fs.DirEntry, err error) error {
		name, _ := filepath.Rel(dir, path)
		if kind := strings.Trim(filepath.Base(name), "0123456789-"); err == nil && !f.IsDir() && strings.ToLower(kind) != "lock" {
			kinds[kind] = append(kinds[kind], path)
		}
		return err
	}))
	// Blocks are where the data is.
	names := slices.Sorted(maps.Keys(kinds))
	if kinds[".blk"] != nil {
		names = append(names, slices.Repeat([]string{".blk"}, len(kinds)*2/3)...)
	}
	paths := kinds[names[r.IntN(len(names))]]
	harms := map[string]harm{"remove": remove, "empty": empty, "cut": cut, "flip a bit": flipOne, "flip another bit": flipOne, "flip many": flipMany}
	path, how := paths[r.IntN(len(paths))], slices.Sorted(maps.Keys(harms))[r.IntN(len(harms))]
	t.Logf("%s: %s", how, path)
	Check(t, harms[how](path, r))
	return path
}

func TestVerifyForetellsWhatAStartDoes(t *testing.T) {
	Parallel(t)
	for ending, goDown := range Endings {
		t.Run(ending, func(t *testing.T) {
			Parallel(t)
			original, questions := checkpointed(t, goDown)
			if v := isWhole(t, original); v.Journals != 2 || v.Modules != 1 {
				t.Fatalf("verify saw %+v", v)
			}
			seeds := Random(t)
			if ending == "SIGKILL" {
				seeds = Fork(seeds)
			}
			for i := range *damages {
				r := Fork(seeds)
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					Parallel(t)
					h := original.Clone(t)
					var blocks bool
					for range 1 + r.IntN(2) {
						blocks = filepath.Ext(harmAtRandom(t, h.Dir, r)) == ".blk" || blocks
					}
					if ends := filepath.Join(h.Dir, "journal.ends"); blocks && ending == "SIGKILL" { // Without its note, a spoilt end is what a power cut leaves.
						Check(t, errors.Join(os.RemoveAll(ends), os.CopyFS(ends, os.DirFS(filepath.Join(original.Dir, "journal.ends")))))
					}
					if r.IntN(4) == 0 {
						Check(t, os.RemoveAll(filepath.Join(h.Dir, "state")))
					}
					startsAsForetold(t, h, questions)
				})
			}
		})
	}
}

func TestAHarmedBlobFileIsFoundAndRebuilt(t *testing.T) {
	Parallel(t)
	original, questions := checkpointed(t, (*Host).Terminate)
	for name, how := range map[string]harm{"missing": remove, "emptied": empty, "cut": cut, "many bits flipped": flipMany} {
		t.Run(name, func(t *testing.T) {
			h := original.Clone(t)
			damage{"state", "*.blob", how}.doTo(t, h)
			if v := verify(t, h); len(v.Findings) != 1 || v.lost() != "" {
				t.Fatalf("verify finds %+v", v.Findings)
			}
			startsAsForetold(t, h, questions)
		})
	}
}

func startsAsForetold(t *testing.T, h *Host, questions []question) {
	v := verify(t, h)
	err := h.Launch()
	if errors.Is(err, ErrExited) && v.lost() != "" {
		h.GaveUp(t)
		if verify(t, h).lost() == "" {
			t.Fatal("the start that failed has hidden the loss")
		}
		return
	}
	Check(t, err)
	served := answersRightly(t, h, questions)
	if v.lost() == "" {
		if !served {
			t.Fatal("the host exited, though nothing was lost")
		}
		h.TypeOf(t, probe).Fresh().Insist("append", Value(1), Key("k")).Replies(Count(1))
		return
	}
	// Damage that the start had no need to read is found by and by.
	Eventually(t, func() error { return Unless(h.HasExited(), "the host goes on, though %s", v.lost()) })
	h.GaveUp(t, "journal", "restore")
}

func TestVerifyRefusesWhatIsNoStoppedHostsDirectory(t *testing.T) {
	Parallel(t)
	for dir, words := range map[string]string{shared.Dir: "in use by a host", t.TempDir(): "is not a data directory"} {
		out, err := Command(Binary, "verify", dir).CombinedOutput()
		if Mentions(t, string(out), words); err == nil {
			t.Errorf("verify passed %s", dir)
		}
	}
}

// The fixtures have no module, and that is all that is wrong with them.
func TestVerifyReadsEveryFormat(t *testing.T) {
	Parallel(t)
	for _, fixture := range []string{"format1", "format2", "format3"} {
		h := NewHost(t)
		Check(t, os.CopyFS(h.Dir, os.DirFS("testdata/"+fixture)))
		if v := verify(t, h); len(v.Findings) != 1 || !strings.Contains(v.lost(), "version 1 of probe") {
			t.Errorf("in %s verify finds %+v", fixture, v.Findings)
		}
		damage{"journal", "P*/msgs/*.blk", cut}.doTo(t, h)
		Mentions(t, verify(t, h).lost(), "the journal P")
	}
}

func TestVerifyFindsAStateFromAnotherHistory(t *testing.T) {
	Parallel(t)
	h := StartHost(t, counter)
	h.Terminate(t)
	twin := h.Clone(t)
	for i, host := range []*Host{twin, h} {
		host.Start(t)
		for range 1 + 3*i {
			host.TypeOf(t, counter).Fresh().Ask("add", `{"by":1}`).Is(200)
		}
		host.Terminate(t)
	}
	isWhole(t, h)
	Check(t, os.RemoveAll(filepath.Join(h.Dir, "state", "P0")))
	Check(t, os.Rename(filepath.Join(twin.Dir, "state", "P0"), filepath.Join(h.Dir, "state", "P0")))
	Mentions(t, verify(t, h).lost(), "state folder")
	h.RefusesToStart(t, "state folder")
}
