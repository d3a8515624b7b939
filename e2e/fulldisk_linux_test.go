package e2e

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var exhaustFor = flag.Duration("exhaust", 0, "how long each test of exhaustion goes on, beyond its one round")

// rounds runs one, and more for as long as the flag says.
func rounds(t *testing.T, round func(n int)) {
	for n, end := 0, time.Now().Add(*exhaustFor); n == 0 || time.Now().Before(end) && !t.Failed(); n++ {
		round(n)
	}
}

// smallDisk is a tmpfs in a mount namespace that only a process of the test keeps alive.
type smallDisk struct {
	t       *testing.T
	inside  string // As its host sees it.
	outside string
	enter   []string
}

func newSmallDisk(t *testing.T, options string) *smallDisk {
	t.Helper()
	dir := t.TempDir()
	keeper := Command("unshare", "--mount", "--propagation", "private", "sh", "-c", `mount -t tmpfs -o "$0" tmpfs "$1" && echo mounted && read never`, options, dir)
	in, err := keeper.StdinPipe()
	Check(t, err)
	out, err := keeper.StdoutPipe()
	Check(t, err)
	if err := keeper.Start(); err != nil {
		t.Skipf("no mount namespace can be made: %v", err)
	}
	t.Cleanup(func() { _, _ = in.Close(), keeper.Wait() })
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "mounted\n" {
		t.Skip("a tmpfs cannot be mounted, which takes root")
	}
	pid := fmt.Sprint(keeper.Process.Pid)
	return &smallDisk{t, dir, "/proc/" + pid + "/root" + dir, []string{"nsenter", "--mount", "--target", pid}}
}

func (d *smallDisk) holds(h *Host) *Host {
	h.Dir, h.Wrapper = filepath.Join(d.inside, "data"), d.enter
	return h
}

func (d *smallDisk) path(name string) string { return filepath.Join(d.outside, name) }

// take gives another file all but so many bytes, at once.
func (d *smallDisk) take(leave int64) {
	d.t.Helper()
	file, err := os.OpenFile(d.path("ballast"), os.O_WRONLY|os.O_CREATE, 0o600)
	Check(d.t, err)
	defer file.Close()
	Eventually(d.t, func() error {
		var fs unix.Statfs_t
		info, err := file.Stat()
		Check(d.t, errors.Join(err, unix.Statfs(d.outside, &fs)))
		if more := int64(fs.Bavail)*int64(os.Getpagesize()) - leave; more > 0 {
			return unix.Fallocate(int(file.Fd()), 0, info.Size(), more) // The host may have taken some meanwhile.
		}
		return nil
	})
}

func (d *smallDisk) takeInodes() {
	Check(d.t, os.Mkdir(d.path("ballast"), 0o700))
	var err error
	for n := 0; err == nil; n++ {
		err = os.WriteFile(d.path(fmt.Sprint("ballast/", n)), nil, 0o600)
	}
	Check(d.t, Unless(errors.Is(err, unix.ENOSPC), "taking inodes: %v", err))
}

func (d *smallDisk) giveBack() { Check(d.t, os.RemoveAll(d.path("ballast"))) }

func hostOnSmallDisk(t *testing.T, options string) (*Host, *smallDisk) {
	t.Helper()
	d := newSmallDisk(t, options)
	h := d.holds(NewHost(t))
	h.Args = append(h.Args, "--checkpoint-after", "256KiB")
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	return h, d
}

// saysFull waits until the host says so in every way.
func saysFull(t *testing.T, h *Host) {
	t.Helper()
	Eventually(t, func() error {
		r := h.Get(t, "/readyz", Anonymous)
		return Unless(r.Status == 503 && strings.Contains(r.Body, "disk is full"), "%s\nwant 503 for a full disk", r)
	})
	AwaitMetrics(t, Metrics{"wasmactor_disk_full": 1, "wasmactor_ready": 0}, h)
	Eventually(t, func() error {
		return Unless(refusedForTheDisk.MatchString(h.Output.String()), "the log does not say why commands are refused")
	})
}

func refusesFor(t *testing.T, h *Host, cause string) {
	t.Helper()
	Eventually(t, func() error {
		r := h.TypeOf(t, probe).Fresh().Ask("append", Value(1))
		return Unless(r.Status == 503 && strings.Contains(r.Body, cause), "%s\nwant 503 for %q", r, cause)
	})
}

const noSpace = "no space left on device"

func TestAHostThatFillsItsDiskRefusesCommandsAndStillReadsAndErases(t *testing.T) {
	Parallel(t)
	h, d := hostOnSmallDisk(t, "size=96m")
	kept, erased := h.TypeOf(t, probe).Fresh(), h.TypeOf(t, probe).Fresh()
	kept.Append(1)
	erased.Append(1)
	d.take(14 << 20)
	tr := startTraffic(t, 4, 32<<10, h.TypeOf(t, probe))
	tr.gets(&tr.refused, 1, h)
	tr.stop()
	d.take(8 << 20) // A checkpoint may have made room since.
	saysFull(t, h)
	refusesFor(t, h, noSpace)
	h.Do(t, "PUT", "/v1/types/counter/module", string(counter.Wasm)).Fails(503, noSpace)
	h.Do(t, "POST", "/v1/topics/news", `{}`).Fails(503, noSpace)
	h.Do(t, "POST", "/v1/cluster/partitions/0/split", "").Fails(503, noSpace)
	kept.Logs(1)
	h.Do(t, "DELETE", erased.Path(""), "").Is(204)
	h.Do(t, "POST", "/v1/backup", "").Is(200)
	if strings.Contains(h.Output.String(), "recovered from its journal") {
		t.Fatal("the host let a write fail, though it could see that coming")
	}

	d.giveBack()
	kept.Insist("append", Value(2)).Replies(Count(2))
	AwaitMetrics(t, Metrics{"wasmactor_disk_full": 0, "wasmactor_ready": 1}, h)
	erased.Logs()
	tr.check(h)
}

func TestAHostOutlivesADiskThatIsFilledAtOnce(t *testing.T) {
	Parallel(t)
	for name, fill := range map[string]func(*smallDisk){"bytes": func(d *smallDisk) { d.take(0) }, "inodes": (*smallDisk).takeInodes} {
		t.Run(name, func(t *testing.T) {
			Parallel(t)
			h, d := hostOnSmallDisk(t, fmt.Sprintf("size=%.0fm,nr_inodes=600", 128+8*exhaustFor.Seconds())) // Each round's data stays.
			tr, r := startTraffic(t, 4, 2<<10, h.TypeOf(t, probe)), Random(t)
			rounds(t, func(n int) {
				// Each of these may fail, in its own way, wherever the disk catches it.
				chores := make(chan Response)
				for _, chore := range [][3]string{{"POST", "/v1/compact"}, {"POST", "/v1/backup"}, {"PUT", "/v1/types/counter/module", string(counter.Wasm)}} {
					go func() { chores <- h.Try(chore[0], chore[1], chore[2]) }()
				}
				tr.gets(&tr.accepted, 20+r.Int64N(200), h)
				fill(d)
				saysFull(t, h)
				tr.gets(&tr.refused, 20+r.Int64N(200), h)
				d.giveBack()
				tr.gets(&tr.accepted, 20, h)
				tr.paused.Store(true) // Or a slow deploy would leave it the time to fill the disk itself.
				defer tr.paused.Store(false)
				for range 3 {
					if r := <-chores; r.Status/100 != 2 && !Unsettled(r.Status) {
						t.Fatal(r)
					}
				}
			})
			tr.stop()
			h.Insist(t, "PUT", "/v1/types/counter/module", string(counter.Wasm)).Has(`{"version":1}`)
			h.Insist(t, "POST", "/v1/compact", "").Is(200)
			tr.check(h)
			if strings.Contains(h.Output.String(), "rebuilt from the journal") {
				t.Fatal("the host took a full disk for a damaged state folder")
			}
			h.Kill(t)
			Check(t, os.RemoveAll(d.path("data/state")))
			h.Start(t)
			tr.check(h)
		})
	}
}

func TestAHostStopsAndStartsOnAFullDisk(t *testing.T) {
	Parallel(t)
	h, d := hostOnSmallDisk(t, "size=32m")
	a := h.TypeOf(t, probe).Fresh()
	a.Append(1)
	d.take(0)
	h.Terminate(t)
	h.Start(t)
	saysFull(t, h)
	refusesFor(t, h, noSpace)
	h.Get(t, "/healthz").Is(200)
	d.giveBack()
	a.Insist("append", Value(2)).Replies(Count(2))
}

// ownCache is a wrapper that overrides the cache that hosts share.
func ownCache(dir string) []string { return []string{"sh", "-c", `exec "$@" --cache "$0"`, dir} }

func TestAFullCacheFolderCostsOnlyTime(t *testing.T) {
	Parallel(t)
	d, h := newSmallDisk(t, "size=64k"), NewHost(t)
	h.Wrapper = append(d.enter, ownCache(d.inside)...)
	h.Start(t)
	d.take(0)
	// It compiles in no time, and is refused only once it has run and failed to describe itself.
	mute := foreignModule("wasmactor_abi_1", "wasi_snapshot_preview1", "proc_exit")
	refusal := func(h *Host) Problem { return h.Do(t, "PUT", "/v1/types/mute/module", mute).Fails(400) }
	Equal(t, "the refusal", refusal(h), refusal(shared))
	if *exhaustFor > 0 {
		h.Deploy(t, counter.Name, counter.Wasm)
		h.TypeOf(t, counter).Fresh().Insist("add", `{"by":1}`, Key("k")).Replies(Value(1))
	}
	h.Terminate(t)
	Mentions(t, h.Output.String(), "cannot use the compilation cache")
}

func TestOneFullDiskOfThreeStopsNobodyAndCatchesUp(t *testing.T) {
	Parallel(t)
	c, d := NewCluster(t), newSmallDisk(t, "size=192m")
	full := d.holds(c[2])
	c.Start(t, probe)
	tr, r := startTraffic(t, 4, 1<<10, c[0].TypeOf(t, probe), c[1].TypeOf(t, probe)), Random(t)
	rounds(t, func(n int) {
		tr.gets(&tr.accepted, 20+r.Int64N(100), full)
		d.take(0)
		saysFull(t, full)
		tr.gets(&tr.accepted, 100, full)
		for range min(n, 3) { // Again, while Raft and Pebble open their files. The first is this one.
			since := time.Now()
			d.giveBack()
			for time.Since(since) < 3*time.Second {
				if info, err := os.Stat(d.path("data/journal/jetstream/$SYS/_js_/_meta_/peers.idx")); err == nil && info.ModTime().After(since) {
					break
				}
				time.Sleep(time.Millisecond)
			}
			time.Sleep(time.Duration(r.IntN(20)) * time.Millisecond)
			d.take(0)
			time.Sleep(300 * time.Millisecond)
		}
		d.giveBack()
		AwaitMetrics(t, Metrics{"wasmactor_ready": 1}, full)
	})
	tr.stop()
	c[0].Kill(t) // Now nothing commits without the host that was full.
	for range 12 {
		full.TypeOf(t, probe).Fresh().Insist("append", Value(1), Key("k")).Replies(Count(1))
	}
	full.Partitions(t, 3)
	tr.check(full)
}
