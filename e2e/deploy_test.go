package e2e

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestOnlyOtherBytesMakeANewVersion(t *testing.T) {
	parallel(t)
	name := unique("versioned")
	for _, step := range []struct {
		m               *module
		status, version int
	}{{counter, 201, 1}, {counter, 200, 1}, {doubler, 201, 2}, {counter, 201, 3}} {
		want := toJSON(object{"type": name, "version": step.version, "sha256": fmt.Sprintf("%x", sha256.Sum256(step.m.wasm))})
		shared.do(t, "PUT", "/v1/types/"+name+"/module", string(step.m.wasm)).is(step.status).has(want)
		shared.get(t, "/v1/types/"+name).has(want)
	}
}

func TestABadModuleChangesNothing(t *testing.T) {
	parallel(t)
	const header = "\x00asm\x01\x00\x00\x00"
	k, good, absent := ownType(t, counter, `{}`), string(counter.wasm), unique("absent")
	for _, bad := range []string{"", "package main", header[:5], header, header + "\xff\xff\xff", good[:len(good)/2], good[:len(good)-1], good + "junk"} {
		for _, name := range []string{k.name, absent} {
			shared.do(t, "PUT", "/v1/types/"+name+"/module", bad).failsAs(400, "invalid_module")
		}
	}
	shared.do(t, "PUT", "/v1/types/"+k.name+"/module", strings.Repeat("\x00", 64*mebibyte+1)).fails(413, "64 MiB")
	shared.do(t, "PUT", "/v1/types/"+escape("a/b")+"/module", good).fails(400, "a/b")
	shared.get(t, "/v1/types/"+absent).fails(404)
	shared.get(t, "/v1/types/"+k.name).has(`{"version":1}`)
	k.fresh().ask("add", `{"by":1}`).replies(value(1))
}

func TestOtherCodeFoldsTheEventsAgainWhateverSnapshotsThereAre(t *testing.T) {
	parallel(t)
	const events = 5000
	h := startHost(t, counter)
	a := h.typeOf(t, counter).fresh()
	h.batch(t, lines(slices.Repeat([]object{a.mail("add", `{"by":1}`)}, events)...))
	for _, step := range []struct {
		m    *module
		want int
	}{{counter, events}, {doubler, 2 * events}, {counter, events}} {
		a.deploy(step.m.wasm)
		want := toJSON(object{"seq": events, "state": object{"value": step.want}})
		a.get("").has(want)
		for _, goDown := range endings {
			goDown(h, t)
			h.start(t)
			a.get("").has(want)
		}
	}
	equal(t, "events", len(a.events()), events)
}

func TestDeployingUnderLoadFailsAndLosesNothing(t *testing.T) {
	parallel(t)
	const clients, mostEach = 8, 20_000
	k := ownType(t, probe, `{"max_mailbox":12345}`)
	var sent [clients]int
	var total atomic.Int64
	func() {
		var over atomic.Bool
		var running sync.WaitGroup
		defer running.Wait()
		defer over.Store(true)
		for client := range clients {
			running.Go(func() {
				for a := k.actor(fmt.Sprint(client)); sent[client] < mostEach && !over.Load(); sent[client]++ {
					n := sent[client]
					options, want := []option{async}, `{}`
					if n%3 == 2 {
						options, want = nil, count(n+1)
					}
					if err := a.ask("append", value(n), options...).lacks(want); err != nil {
						t.Error(err)
						return
					}
					total.Add(1)
				}
			})
		}
		for _, wasm := range [][]byte{probe.rebuilt, probe.wasm, probe.rebuilt, probe.wasm, probe.wasm} {
			goal := min(total.Load()+100, clients*mostEach)
			eventually(t, func() error { return unless(total.Load() >= goal || t.Failed(), "the clients are stuck") })
			k.deploy(wasm)
		}
	}()
	for client, n := range sent {
		k.actor(fmt.Sprint(client)).logs(numbers(n)...)
	}
	shared.get(t, "/v1/types/"+k.name).has(`{"version":5,"max_mailbox":12345}`)
}

// Left to run, the old code's queue would take a quarter of an hour.
func TestADeployDoesNotWaitForTheOldCodesQueue(t *testing.T) {
	parallel(t)
	const spinning = 1000
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	var tells []object
	for range spinning {
		tells = append(tells, with(k.fresh().mail("spin", `{}`), "tell", true))
	}
	h.batch(t, lines(tells...))
	k.deploy(counter.wasm) // It has no such command.
	eventually(t, func() error {
		dead := len(k.deadLetters())
		return unless(dead == spinning, "%d are dead letters", dead)
	})
	h.terminate(t)
}

func TestSettingsAreReadAsPeopleWriteThem(t *testing.T) {
	parallel(t)
	path := "/v1/types/" + ownType(t, counter, `{}`).name
	shared.do(t, "PATCH", path, `{"fuel":1e9}`).is(200).has(`{"fuel":1000000000}`)
	shared.do(t, "PATCH", path, `{"fule":null}`).fails(400, "fule")
	shared.do(t, "PATCH", path, `[]`).fails(400, "JSON object")
}
