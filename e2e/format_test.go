package e2e

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func stampOf(t *testing.T, h *Host) string {
	t.Helper()
	stamp, err := os.ReadFile(filepath.Join(h.Dir, "format.json"))
	Check(t, err)
	return string(stamp)
}

func TestAnUpgradeThatFailsLeavesTheDirectoryToTheOlderHost(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	Check(t, os.CopyFS(h.Dir, os.DirFS("testdata/format1")))
	damage{"journal", "P0/msgs/*.blk", flipMany}.doTo(t, h)
	h.RefusesToStart(t, "journal")
	Mentions(t, stampOf(t, h), `"format":1`)
	_, err := os.Stat(filepath.Join(h.Dir, "state", "000004.sst"))
	Check(t, err)
}

// testdata/format1 is a directory that a host of format 1 left, less its module, which is large. It is never made anew.
func TestADirectoryOfFormatOneOpensWhole(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	Check(t, os.CopyFS(h.Dir, os.DirFS("testdata/format1")))
	h.Args = append(h.Args, "--key-retention", "876000h")
	h.Start(t)
	h.Get(t, "/v1/types/probe").Has(`{"version":1,"max_mailbox":77}`)
	Mentions(t, stampOf(t, h), `"format":3`)
	h.Deploy(t, "probe", probe.Wasm)

	k := h.TypeOf(t, probe)
	a, b, c, d := k.Actor("a"), k.Actor("b"), k.Actor("c"), k.Actor("d")
	for range 2 {
		h.Get(t, "/v1/types/probe").Has(`{"max_mailbox":77}`)
		h.Get(t, "/v1/endpoints").Has(`{"items":[{"name":"shop","url":"http://127.0.0.1:1/never-called"}]}`)
		for _, each := range []Actor{a, b, c, d} {
			each.Ask("append", Value(each.ID+"1"), Key("k1")).Replies(Count(1))
			each.Logs(each.ID+"1", each.ID+"2")
		}
		Equal(t, "timers", len(a.Timers()), 1)
		b.Get("/mailbox").Has(`{"parent":{"type":"probe","id":"a"}}`)
		d.Get("/mailbox").Has(`{"status":"stopped","depth":1}`)
		Equal(t, "dead letters", len(k.DeadLetters(Param("id", "c"))), 1)
		h.Get(t, "/v1/cluster").Has(`{"hosts":[{"name":"standalone","up":true,"draining":false}]}`)
		h.Crash(t)
	}
	d.Resume()
	d.AwaitEntries(3)
	d.Logs("d1", "d2", "kept")
}
