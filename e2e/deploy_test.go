package e2e

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestOnlyOtherBytesMakeANewVersion(t *testing.T) {
	Parallel(t)
	name := Unique("versioned")
	for _, step := range []struct {
		m               *Module
		status, version int
	}{{counter, 201, 1}, {counter, 200, 1}, {doubler, 201, 2}, {counter, 201, 3}} {
		want := ToJSON(Object{"type": name, "version": step.version, "sha256": fmt.Sprintf("%x", sha256.Sum256(step.m.Wasm))})
		shared.Do(t, "PUT", "/v1/types/"+name+"/module", string(step.m.Wasm)).Is(step.status).Has(want)
		shared.Get(t, "/v1/types/"+name).Has(want)
	}
}

func TestABadModuleChangesNothing(t *testing.T) {
	Parallel(t)
	const header = "\x00asm\x01\x00\x00\x00"
	k, good, absent := ownType(t, counter, `{}`), string(counter.Wasm), Unique("absent")
	for _, bad := range []string{"", "package main", header[:5], header, header + "\xff\xff\xff", good[:len(good)/2], good[:len(good)-1], good + "junk"} {
		for _, name := range []string{k.Name, absent} {
			shared.Do(t, "PUT", "/v1/types/"+name+"/module", bad).FailsAs(400, "invalid_module")
		}
	}
	shared.Do(t, "PUT", "/v1/types/"+k.Name+"/module", strings.Repeat("\x00", 64*mebibyte+1)).Fails(413, "64 MiB")
	shared.Do(t, "PUT", "/v1/types/"+Escape("a/b")+"/module", good).Fails(400, "a/b")
	shared.Get(t, "/v1/types/"+absent).Fails(404)
	shared.Get(t, "/v1/types/"+k.Name).Has(`{"version":1}`)
	k.Fresh().Ask("add", `{"by":1}`).Replies(Value(1))
}

// foreignModule has the ABI's exports, under a version's marker, and imports one function.
func foreignModule(marker, from, name string) string {
	sized := func(s string) string { return string([]byte{byte(len(s))}) + s } // All is under 128 bytes.
	return "\x00asm\x01\x00\x00\x00" +
		"\x01" + sized("\x03\x60\x00\x00\x60\x01\x7f\x01\x7f\x60\x01\x7f\x00") + // types: (), (i32) i32, (i32)
		"\x02" + sized("\x01"+sized(from)+sized(name)+"\x00\x02") +
		"\x03" + sized("\x03\x00\x01\x02") + // functions
		"\x05" + sized("\x01\x00\x01") + // memory
		"\x07" + sized("\x04"+sized("memory")+"\x02\x00"+sized(marker)+"\x00\x01"+sized("wasmactor_buffer")+"\x00\x02"+sized("wasmactor_run")+"\x00\x03") +
		"\x0a" + sized("\x03"+sized("\x00\x0b")+sized("\x00\x41\x00\x0b")+sized("\x00\x0b")) // code
}

func TestAModuleBuiltForSomethingElseIsToldWhatItIsAndWhatToDo(t *testing.T) {
	Parallel(t)
	const abi1 = "wasmactor_abi_1"
	path := "/v1/types/" + Unique("foreign")
	for module, words := range map[string][]string{
		"\x00asm\x0d\x00\x01\x00": {"component", "build for wasip1 or wasm32-unknown-unknown"},

		foreignModule("wasmactor_abi_2", "wasi_snapshot_preview1", "proc_exit"): {"ABI version 2", "version 1", "use an SDK"},
		foreignModule("_start", "wasi_snapshot_preview1", "proc_exit"):          {"_start", "reactor"},
		foreignModule(abi1, "__wbindgen_placeholder__", "__wbindgen_describe"):  {"__wbindgen_describe", "WASI preview 1"},
		foreignModule(abi1, "env", "emscripten_notify_memory_growth"):           {"emscripten_notify_memory_growth", "WASI preview 1"},
		foreignModule(abi1, "wasi:cli/exit@0.2.0", "exit"):                      {"wasi:cli/exit@0.2.0", "WASI preview 1"},
	} {
		refusal := shared.Do(t, "PUT", path+"/module", module)
		refusal.FailsAs(400, "invalid_module")
		t.Log(refusal.Fails(400, words...).Detail)
	}
	shared.Get(t, path).Fails(404)
}

func TestOtherCodeFoldsTheEventsAgainWhateverSnapshotsThereAre(t *testing.T) {
	Parallel(t)
	const events = 5000
	h := StartHost(t, counter)
	a := h.TypeOf(t, counter).Fresh()
	h.Batch(t, Lines(slices.Repeat([]Object{a.Mail("add", `{"by":1}`)}, events)...))
	for _, step := range []struct {
		m    *Module
		want int
	}{{counter, events}, {doubler, 2 * events}, {counter, events}} {
		a.Deploy(step.m.Wasm)
		want := ToJSON(Object{"seq": events, "state": Object{"value": step.want}})
		a.Get("").Has(want)
		for _, goDown := range Endings {
			goDown(h, t)
			h.Start(t)
			a.Get("").Has(want)
		}
	}
	Equal(t, "events", len(a.Events()), events)
}

func TestDeployingUnderLoadFailsAndLosesNothing(t *testing.T) {
	Parallel(t)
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
				for a := k.Actor(fmt.Sprint(client)); sent[client] < mostEach && !over.Load(); sent[client]++ {
					n := sent[client]
					options, want := []Option{Async}, `{}`
					if n%3 == 2 {
						options, want = nil, Count(n+1)
					}
					if err := a.Ask("append", Value(n), options...).Lacks(want); err != nil {
						t.Error(err)
						return
					}
					total.Add(1)
				}
			})
		}
		for _, wasm := range [][]byte{probe.Rebuilt, probe.Wasm, probe.Rebuilt, probe.Wasm, probe.Wasm} {
			goal := min(total.Load()+100, clients*mostEach)
			Eventually(t, func() error { return Unless(total.Load() >= goal || t.Failed(), "the clients are stuck") })
			k.Deploy(wasm)
		}
	}()
	for client, n := range sent {
		k.Actor(fmt.Sprint(client)).Logs(Numbers(n)...)
	}
	shared.Get(t, "/v1/types/"+k.Name).Has(`{"version":5,"max_mailbox":12345}`)
}

// Left to run, the old code's queue would take a quarter of an hour.
func TestADeployDoesNotWaitForTheOldCodesQueue(t *testing.T) {
	Parallel(t)
	const spinning = 1000
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	var tells []Object
	for range spinning {
		tells = append(tells, With(k.Fresh().Mail("spin", `{}`), "tell", true))
	}
	h.Batch(t, Lines(tells...))
	h.Do(t, "PUT", "/v1/types/"+k.Name+"/module", string(counter.Wasm), force).Is(201) // It has no such command.
	Eventually(t, func() error {
		dead := len(k.DeadLetters())
		return Unless(dead == spinning, "%d are dead letters", dead)
	})
	h.Terminate(t)
}

func TestSettingsAreReadAsPeopleWriteThem(t *testing.T) {
	Parallel(t)
	path := "/v1/types/" + ownType(t, counter, `{}`).Name
	shared.Do(t, "PATCH", path, `{"fuel":1e9}`).Is(200).Has(`{"fuel":1000000000}`)
	shared.Do(t, "PATCH", path, `{"fule":null}`).Fails(400, "fule")
	shared.Do(t, "PATCH", path, `[]`).Fails(400, "JSON object")
}
