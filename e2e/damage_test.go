package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// question is a request that changes nothing, with the right answer.
type question struct {
	method, path, body string
	options            []Option
	want               Response
}

// livedIn returns a host that has gone down holding some of everything, and
// questions that show it. Half was stored by an earlier run, which ended cleanly.
func livedIn(t *testing.T, goDown func(*Host, *testing.T)) (*Host, []question) {
	t.Helper()
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	var questions []question
	read := func(paths ...string) {
		for _, path := range paths {
			questions = append(questions, question{method: "GET", path: path})
		}
	}
	keyed := func(a Actor, command, body string, status int) {
		a.Ask(command, body, Key(command)).Is(status)
		questions = append(questions, question{method: "POST", path: a.Path("/" + command), body: body, options: []Option{Key(command)}})
		read(a.Path("/keys/" + command))
	}
	for run := range 2 {
		if run > 0 {
			h.Terminate(t)
			h.Start(t)
		}
		k.Set(ToJSON(Object{"retry_after": []string{"1h"}, "max_mailbox": 5000 + run}))
		h.Do(t, "PUT", fmt.Sprint("/v1/endpoints/shop", run), `{"url":"http://127.0.0.1:1/never-called"}`).Is(200)
		busy, stuck, stopped := k.Fresh(), k.Fresh(), k.Fresh()
		for round := range 10 {
			var batch []Object
			for i := range 100 {
				batch = append(batch, busy.Mail("append", Value(fmt.Sprint("entry ", i, " of round ", round))))
			}
			h.Batch(t, Lines(batch...))
		}
		keyed(busy, "append", Value("keyed"), 200)
		keyed(busy, "reject", `{}`, 422)
		busy.Remind("once", time.Hour, 1)
		busy.Ask("remind", `{"name":"often","after_ms":3600000,"every_ms":60000,"value":2}`).Is(200)
		scheduled := busy.Tell("append", Value("later"), Param("delay", "1h"))
		prepared := busy.Tell("append", Value("maybe"), Prepare, Param("check_after", "1h"))
		busy.Tell("reject", `{}`).Becomes("dead")
		stuck.Tell("crash", `{}`).Reaches(`{"attempts":1}`)
		stopped.Ask("stop", `{}`).Is(200)
		stopped.Tell("append", Value("kept"))
		read(busy.Path(""), busy.Path("/events?limit=2000"), busy.Path("/timers"), stuck.Path("/mailbox"), stopped.Path("/mailbox"),
			"/v1/messages/"+scheduled.ID, "/v1/messages/"+prepared.ID)
	}
	read("/v1/types", "/v1/types/probe", "/v1/actors/probe", "/v1/endpoints", "/v1/dead-letters")
	for i, q := range questions {
		if questions[i].want = h.Do(t, q.method, q.path, q.body, q.options...); q.method == "GET" {
			questions[i].want.Is(200)
		}
	}
	goDown(h, t)
	return h, questions
}

// answersRightly returns false if the host exits instead. It may be unavailable on the way, but never wrong.
func answersRightly(t *testing.T, h *Host, questions []question) bool {
	t.Helper()
	for _, q := range questions {
		var got Response
		Eventually(t, func() error {
			got = h.Do(t, q.method, q.path, q.body, q.options...)
			return Unless(!Unsettled(got.Status) || h.HasExited(), "%s", got)
		})
		if Unsettled(got.Status) {
			return false
		}
		if got.Status != q.want.Status || !SameJSON(got.Body, q.want.Body) {
			t.Fatalf("got  %s\nwant %s", got, q.want)
		}
	}
	return true
}

// A harm damages one file or folder.
type harm func(path string, r *rand.Rand) error

func remove(path string, _ *rand.Rand) error { return os.RemoveAll(path) }

func rewrite(change func([]byte, *rand.Rand) []byte) harm {
	return func(path string, r *rand.Rand) error {
		content, err := os.ReadFile(path)
		if err != nil || len(content) == 0 {
			return err
		}
		return os.WriteFile(path, change(content, r), 0o600)
	}
}

var (
	empty       = rewrite(func([]byte, *rand.Rand) []byte { return nil })
	cut         = rewrite(func(b []byte, r *rand.Rand) []byte { return b[:r.IntN(len(b))] })
	cutLastByte = rewrite(func(b []byte, _ *rand.Rand) []byte { return b[:len(b)-1] })
	flipOne     = flip(1)
	flipMany    = flip(64)
)

func flip(bytes int) harm {
	return rewrite(func(b []byte, r *rand.Rand) []byte {
		for range bytes {
			b[r.IntN(len(b))] ^= 1 << r.IntN(8)
		}
		return b
	})
}

// damage is a harm to everything below a folder whose path ends in a pattern.
type damage struct {
	folder, pattern string
	harm            harm
}

func (d damage) doTo(t *testing.T, h *Host) {
	t.Helper()
	r := Random(t)
	for _, path := range Find(t, filepath.Join(h.Dir, d.folder), d.pattern) {
		if err := d.harm(path, r); !errors.Is(err, fs.ErrNotExist) { // A running host may have done with it.
			Check(t, err)
		}
	}
}

func TestALostOrDamagedStateFolderIsRebuilt(t *testing.T) {
	Parallel(t)
	for ending, goDown := range Endings {
		t.Run(ending, func(t *testing.T) {
			Parallel(t)
			original, questions := livedIn(t, goDown)
			for name, d := range map[string]damage{
				"deleted":                     {"", "state", remove},
				"every file emptied":          {"state", "[CP][O0]*/*", empty},
				"a bit flipped in each table": {"state", "*.sst", flipOne},
				"many bits flipped in tables": {"state", "*.sst", flipMany},
				"tables cut":                  {"state", "*.sst", cut},
				"tables missing":              {"state", "*.sst", remove},
				"a bit flipped in MANIFEST":   {"state", "MANIFEST-*", flipOne},
				"MANIFEST cut":                {"state", "MANIFEST-*", cut},
				"MANIFEST missing":            {"state", "MANIFEST-*", remove},
				"markers missing":             {"state", "marker.*", remove},
				"OPTIONS garbled":             {"state", "OPTIONS-*", flipMany},
			} {
				t.Run(name, func(t *testing.T) {
					h := original.Clone(t)
					d.doTo(t, h)
					h.Start(t)
					if !answersRightly(t, h, questions) {
						t.Fatal("the host exited")
					}
					h.TypeOf(t, probe).Fresh().Insist("append", Value(1), Key("k")).Replies(Count(1))
					h.Terminate(t)
				})
			}
		})
	}
}

func TestADamagedJournalGivesRightAnswersOrAnExit(t *testing.T) {
	Parallel(t)
	const records, modules = "P0/msgs/*.blk", "OBJ_modules/msgs/*.blk"
	for ending, goDown := range Endings {
		t.Run(ending, func(t *testing.T) {
			Parallel(t)
			original, questions := livedIn(t, goDown)
			for name, d := range map[string]damage{
				"deleted":                {"", "journal", remove},
				"a bit flipped":          {"journal", records, flipOne},
				"many bits flipped":      {"journal", records, flipMany},
				"cut":                    {"journal", records, cut},
				"one byte short":         {"journal", records, cutLastByte},
				"emptied":                {"journal", records, empty},
				"records missing":        {"journal", records, remove},
				"description garbled":    {"journal", "P0/meta.inf", flipOne},
				"settings' bit flipped":  {"journal", "CONTROL/msgs/*.blk", flipOne},
				"settings cut":           {"journal", "CONTROL/msgs/*.blk", cut},
				"settings missing":       {"journal", "CONTROL", remove},
				"a module's bit flipped": {"journal", modules, flipOne},
				"a module cut":           {"journal", modules, cut},
				"modules missing":        {"journal", "OBJ_modules", remove},
			} {
				for _, state := range []string{"kept", "deleted"} {
					t.Run(name+", state "+state, func(t *testing.T) {
						h := original.Clone(t)
						d.doTo(t, h)
						if state == "deleted" {
							Check(t, os.RemoveAll(filepath.Join(h.Dir, "state")))
						}
						// A failed start must not tidy the damage into something that the next one trusts.
						for range 2 {
							if err := h.Launch(); !errors.Is(err, ErrExited) {
								if Check(t, err); answersRightly(t, h, questions) {
									h.Kill(t)
									continue
								}
							}
							h.GaveUp(t, "journal")
						}
					})
				}
			}
		})
	}
}

func TestAJournalFromAnEarlierTimeIsRefused(t *testing.T) {
	Parallel(t)
	h := StartHost(t, counter)
	h.Terminate(t)
	earlier := h.Clone(t)
	h.Start(t)
	h.TypeOf(t, counter).Fresh().Ask("add", `{"by":1}`).Is(200)
	h.Kill(t)
	for _, folder := range []string{"journal", "state"} {
		Check(t, os.RemoveAll(filepath.Join(h.Dir, folder)))
	}
	Check(t, os.Rename(filepath.Join(earlier.Dir, "journal"), filepath.Join(h.Dir, "journal")))
	h.RefusesToStart(t, "journal")
}
