package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// formatOne writes a directory as the first release did, with one commit and a witness that says end.
func formatOne(t *testing.T, wasm []byte, end uint64) string {
	dir := t.TempDir()
	opts := &server.Options{ServerName: "standalone", DontListen: true, NoSigs: true, JetStream: true, StoreDir: filepath.Join(dir, "journal")}
	check(t, opts.ProcessConfigString(`accounts { WASMACTOR { jetstream: enabled, users: [{user: u, password: p}] } }`))
	ns, err := server.NewServer(opts)
	check(t, err)
	ns.Start()
	defer ns.Shutdown()
	conn, err := nats.Connect("", nats.InProcessServer(ns), nats.UserInfo("u", "p"))
	check(t, err)
	defer conn.Close()
	js, _ := jetstream.New(conn)
	modules, err := js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "modules"})
	check(t, err)
	_, err = modules.PutBytes(t.Context(), journal.ModuleHash(wasm), wasm)
	check(t, err)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "P0", Subjects: []string{"journal.P0"}, Discard: jetstream.DiscardNew, Duplicates: 100 * time.Millisecond,
	})
	check(t, err)
	store := func(seq uint64, b []byte) error {
		_, err := js.Publish(t.Context(), "journal.P0", b, jetstream.WithExpectLastSequence(seq-1))
		return err
	}
	mark, err := record.Mark{}.Fence(7, store)
	check(t, err)
	_, err = mark.Commit(s2.Encode(nil, []byte("released")), store)
	note := binary.BigEndian.AppendUint64(nil, end)
	check(t, errors.Join(err,
		os.WriteFile(filepath.Join(dir, "journal.end"), binary.BigEndian.AppendUint64(note, xxhash.Sum64(note)), 0o600),
		os.WriteFile(filepath.Join(dir, "format.json"), []byte(`{"format":1,"mode":"standalone","name":"standalone"}`), 0o600)))
	return dir
}

func TestFormatOneIsUpgradedInPlace(t *testing.T) {
	wasm := bytes.Repeat([]byte("wasm"), 100_000)
	dir := formatOne(t, wasm, 2)
	s := start(t, dir)
	l, _ := write(t, s)
	_, err := l.AppendCheckpoint(t.Context(), []byte("new"))
	check(t, errors.Join(err, s.PutModule(t.Context(), []byte("another"))))
	if got, err := replay(t, s, record.Mark{}); !slices.Equal(got, []string{"released", "new"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := s.Module(t.Context(), journal.ModuleHash(wasm)); !bytes.Equal(got, wasm) {
		t.Errorf("got %d bytes of the module, %v", len(got), err)
	}
	if _, err := replay(t, start(t, formatOne(t, wasm, 3)), record.Mark{}); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("a journal that is shorter than its old witness gives %v", err)
	}
}

func TestAConvertedHostFoundsAClusterWithItsData(t *testing.T) {
	t.Parallel()
	hosts, wasm := newHosts(t, "a", "b", "c"), bytes.Repeat([]byte("wasm"), 300_000)
	a, b, c := hosts[0], hosts[1], hosts[2]
	s := start(t, b.path)
	var want []string
	for i := range 600 { // More than one batch.
		want = append(want, fmt.Sprint(i))
	}
	l, marks := write(t, s, want...)
	end, err := l.AppendCheckpoint(t.Context(), []byte("checkpoint"))
	check(t, errors.Join(err, s.Stream("P0").Trim(t.Context(), marks[9].Seq), s.PutModule(t.Context(), wasm)))
	s.Close()
	check(t, datadir.Convert(b.path, "b"))

	// The first founding is cut short, and a second converted host is turned away.
	second := formatOne(t, wasm, 2)
	check(t, datadir.Convert(second, "c"))
	before := contents(t, filepath.Join(second, "journal.standalone"))
	a.begin()
	b.begin()
	b.says("unreachable")
	empty := c.path
	c.path = second
	wantRefusal(t, <-c.begin(), "only one", "intact")
	c.path = empty
	c.begin()
	b.says("stream=P0")
	for _, h := range []*host{b, a, c} {
		h.stop()
	}

	startAll(hosts...)
	for _, h := range hosts {
		h.holds(marks[9], append(want[10:], "checkpoint")...)
		first, last, _ := h.Stream("P0").Extent()
		checkpoint, _ := h.Stream("P0").LastCheckpoint(t.Context())
		module, _ := h.Module(t.Context(), journal.ModuleHash(wasm))
		if first != marks[9].Seq || last != end.Seq || string(checkpoint) != "checkpoint" || !bytes.Equal(module, wasm) || h.Founders() != 1 {
			t.Errorf("%s has records %d to %d, the checkpoint %q and %d bytes of the module", h.name, first, last, checkpoint, len(module))
		}
	}
	if _, err := os.Stat(filepath.Join(b.path, "journal.standalone")); err == nil {
		t.Error("the standalone journal is still there")
	}
	l, err = follow(t, b.Server, end).Claim(t.Context())
	check(t, err)

	c.stop()
	c.path = second
	wantRefusal(t, <-c.begin(), "already are a cluster", "intact")
	if !maps.Equal(before, contents(t, filepath.Join(second, "journal.standalone"))) {
		t.Error("the refused host's journal was changed")
	}
	c.path = t.TempDir()
	startAll(c)
	eventually(t, "a wiped host has the imported stream", func() bool { _, last, _ := c.Stream("P0").Extent(); return last == l.Mark().Seq })
	c.holds(marks[9], append(want[10:], "checkpoint")...)
}
