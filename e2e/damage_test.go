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
)

// question is a request that changes nothing, with the right answer.
type question struct {
	method, path, body string
	options            []option
	want               response
}

// livedIn returns a host that has gone down holding some of everything, and
// questions that show it. Half was stored by an earlier run, which ended cleanly.
func livedIn(t *testing.T, goDown func(*host, *testing.T)) (*host, []question) {
	t.Helper()
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	var questions []question
	read := func(paths ...string) {
		for _, path := range paths {
			questions = append(questions, question{method: "GET", path: path})
		}
	}
	keyed := func(a actor, command, body string, status int) {
		a.ask(command, body, key(command)).is(status)
		questions = append(questions, question{method: "POST", path: a.path("/" + command), body: body, options: []option{key(command)}})
		read(a.path("/keys/" + command))
	}
	for run := range 2 {
		if run > 0 {
			h.terminate(t)
			h.start(t)
		}
		k.set(toJSON(object{"retry_after": []string{"1h"}, "max_mailbox": 5000 + run}))
		h.do(t, "PUT", fmt.Sprint("/v1/endpoints/shop", run), `{"url":"http://127.0.0.1:1/never-called"}`).is(200)
		busy, stuck, stopped := k.fresh(), k.fresh(), k.fresh()
		for round := range 10 {
			var batch []object
			for i := range 100 {
				batch = append(batch, busy.mail("append", value(fmt.Sprint("entry ", i, " of round ", round))))
			}
			h.batch(t, lines(batch...))
		}
		keyed(busy, "append", value("keyed"), 200)
		keyed(busy, "reject", `{}`, 422)
		busy.remind("once", time.Hour, 1)
		busy.ask("remind", `{"name":"often","after_ms":3600000,"every_ms":60000,"value":2}`).is(200)
		scheduled := busy.tell("append", value("later"), param("delay", "1h"))
		prepared := busy.tell("append", value("maybe"), prepare, param("check_after", "1h"))
		busy.tell("reject", `{}`).becomes("dead")
		stuck.tell("crash", `{}`).reaches(`{"attempts":1}`)
		stopped.ask("stop", `{}`).is(200)
		stopped.tell("append", value("kept"))
		read(busy.path(""), busy.path("/events?limit=2000"), busy.path("/timers"), stuck.path("/mailbox"), stopped.path("/mailbox"),
			"/v1/messages/"+scheduled.id, "/v1/messages/"+prepared.id)
	}
	read("/v1/types", "/v1/types/probe", "/v1/actors/probe", "/v1/endpoints", "/v1/dead-letters")
	for i, q := range questions {
		if questions[i].want = h.do(t, q.method, q.path, q.body, q.options...); q.method == "GET" {
			questions[i].want.is(200)
		}
	}
	goDown(h, t)
	return h, questions
}

// answersRightly returns false if the host exits instead. It may be unavailable on the way, but never wrong.
func answersRightly(t *testing.T, h *host, questions []question) bool {
	t.Helper()
	for _, q := range questions {
		var got response
		eventually(t, func() error {
			got = h.do(t, q.method, q.path, q.body, q.options...)
			return unless(!unsettled(got.status) || h.hasExited(), "%s", got)
		})
		if unsettled(got.status) {
			return false
		}
		if got.status != q.want.status || !sameJSON(got.body, q.want.body) {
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

func find(t *testing.T, folder, pattern string) (paths []string) {
	t.Helper()
	check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		found, _ := filepath.Glob(filepath.Join(path, pattern))
		paths = append(paths, found...)
		return err
	}))
	if len(paths) == 0 {
		t.Fatalf("there is no %s below %s", pattern, folder)
	}
	return paths
}

func (d damage) doTo(t *testing.T, h *host) {
	t.Helper()
	r := random(t)
	for _, path := range find(t, filepath.Join(h.dir, d.folder), d.pattern) {
		check(t, d.harm(path, r))
	}
}

func TestALostOrDamagedStateFolderIsRebuilt(t *testing.T) {
	parallel(t)
	for ending, goDown := range endings {
		t.Run(ending, func(t *testing.T) {
			parallel(t)
			original, questions := livedIn(t, goDown)
			for name, d := range map[string]damage{
				"deleted":                     {"", "state", remove},
				"every file emptied":          {"state", "*", empty},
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
					h := original.clone(t)
					d.doTo(t, h)
					h.start(t)
					if !answersRightly(t, h, questions) {
						t.Fatal("the host exited")
					}
					h.typeOf(t, probe).fresh().insist("append", value(1), key("k")).replies(count(1))
					h.terminate(t)
				})
			}
		})
	}
}

func TestADamagedJournalGivesRightAnswersOrAnExit(t *testing.T) {
	parallel(t)
	const records, modules = "P0/msgs/*.blk", "OBJ_modules/msgs/*.blk"
	for ending, goDown := range endings {
		t.Run(ending, func(t *testing.T) {
			parallel(t)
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
				"a module's bit flipped": {"journal", modules, flipOne},
				"a module cut":           {"journal", modules, cut},
				"modules missing":        {"journal", "OBJ_modules", remove},
			} {
				for _, state := range []string{"kept", "deleted"} {
					t.Run(name+", state "+state, func(t *testing.T) {
						h := original.clone(t)
						d.doTo(t, h)
						if state == "deleted" {
							check(t, os.RemoveAll(filepath.Join(h.dir, "state")))
						}
						// A failed start must not tidy the damage into something that the next one trusts.
						for range 2 {
							if err := h.launch(); !errors.Is(err, errExited) {
								if check(t, err); answersRightly(t, h, questions) {
									h.kill(t)
									continue
								}
							}
							h.gaveUp(t, "journal")
						}
					})
				}
			}
		})
	}
}

func TestAJournalFromAnEarlierTimeIsRefused(t *testing.T) {
	parallel(t)
	h := startHost(t, counter)
	h.terminate(t)
	earlier := h.clone(t)
	h.start(t)
	h.typeOf(t, counter).fresh().ask("add", `{"by":1}`).is(200)
	h.kill(t)
	for _, folder := range []string{"journal", "state"} {
		check(t, os.RemoveAll(filepath.Join(h.dir, folder)))
	}
	check(t, os.Rename(filepath.Join(earlier.dir, "journal"), filepath.Join(h.dir, "journal")))
	h.refusesToStart(t, "journal")
}

// contents is every file below a folder.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, path := range find(t, folder, "*") {
		content, _ := os.ReadFile(path) // A folder has none.
		files[path] = string(content)
	}
	return files
}
