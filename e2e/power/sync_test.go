package power

import (
	"flag"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

var long = flag.Bool("long", false, "try every sort of failed sync, and wait until a host gives up on one that hangs")

// A target is some of the syncs of the first host.
type target struct {
	hosts   int
	ops     string
	provoke func(*site) // If the writers do not lead to them.
	usual   bool
}

// compactOnce may well fail.
func compactOnce(s *site) { go s.hosts[0].Try("POST", "/v1/compact", "", Until(s.t.Context())) }

var targets = map[string]target{
	"journal":           {hosts: 1, ops: `^sync .*/P0/msgs/\d+.blk`, usual: true},
	"journal's folder":  {hosts: 1, ops: `^sync-folder .*/P0/msgs`, provoke: compactOnce},
	"Pebble's table":    {hosts: 1, ops: `^sync .*/P0/\d+.sst`, provoke: compactOnce},
	"Pebble's manifest": {hosts: 1, ops: `^sync .*/P0/MANIFEST`, provoke: compactOnce, usual: true},
	"Pebble's folder":   {hosts: 1, ops: `^sync-folder .*state/P0$`, provoke: compactOnce},
	"Raft's log":        {hosts: 3, ops: `^sync .*/S-R3F-\w+/msgs/\d+.blk`},
	"Raft's folder":     {hosts: 3, ops: `^sync-folder .*/S-R3F-\w+/msgs`, provoke: compactOnce},
	"Raft's snapshot":   {hosts: 3, ops: `^sync .*/S-R3F-\w+/snapshots/`, provoke: compactOnce},
	"replica's stream":  {hosts: 3, ops: `^sync .*/streams/P\d/msgs/\d+.blk`, provoke: compactOnce},
}

// strike has fault called for each of the target's syncs, and returns after the first.
func (s *site) strike(at target, fault func(n int64) error) {
	var count atomic.Int64
	ops := regexp.MustCompile(at.ops)
	s.before(func(host int, op powerfs.Op) error {
		if host == 0 && ops.MatchString(op.String()) {
			return fault(count.Add(1))
		}
		return nil
	})
	if at.provoke != nil {
		at.provoke(s)
	}
	Eventually(s.t, func() error { return Unless(count.Load() > 0, "there has been no %s", at.ops) })
}

// checkAfterACut shows that all that was acknowledged is on disk, and not only in the kernel's cache.
func (s *site) checkAfterACut() {
	s.t.Helper()
	s.ledger.stop()
	o := s.outage(powerfs.Loss{})
	s.kill()
	o.recover(s.t, nil)
}

func TestAHostRecoversFromAFailedSync(t *testing.T) {
	Parallel(t)
	for name, at := range targets {
		for how, failures := range map[string]int64{"once": 1, "for a while": 4} {
			if !*long && (!at.usual || failures > 1) {
				continue
			}
			t.Run(name+" "+how, func(t *testing.T) {
				Parallel(t)
				s := busySite(t, at.hosts)
				h := s.hosts[0]
				s.strike(at, func(n int64) error { return Unless(n > failures, "%w", syscall.EIO) })
				Eventually(t, func() error {
					return Unless(strings.Contains(h.Output.String(), "input/output error"), "the host has not said what failed")
				})
				s.writeUnless(2, h.HasExited) // One round may have been under way.
				if h.HasExited() {
					h.GaveUp(t, "input/output error")
				} else {
					s.awaitReady()
				}
				s.checkAfterACut()
			})
		}
	}
}

func TestADeployWhoseFsyncFailsIsRefusedAndCanBeRepeated(t *testing.T) {
	Parallel(t)
	s := emptySite(t, 1)
	h := s.hosts[0]
	s.start()
	s.strike(target{ops: `^sync .*/OBJ_modules/msgs/\d+.blk`, provoke: func(*site) {
		h.Do(t, "PUT", "/v1/types/counter/module", string(counter.Wasm)).Fails(503, "input/output error")
	}}, func(n int64) error { return Unless(n > 1, "%w", syscall.EIO) })
	s.insist("GET", "/v1/types/counter", "").Fails(404)
	s.insist("PUT", "/v1/types/counter/module", string(counter.Wasm)).Has(`{"version":1}`)
	s.cut(powerfs.Loss{}, 0)
	s.start()
	h.TypeOf(t, counter).Fresh().Insist("add", `{"by":1}`, Key("k")).Replies(Value(1))
}

func TestNothingIsAcknowledgedWhileSyncsFailOrHang(t *testing.T) {
	Parallel(t)
	for _, how := range []string{"fail", "hang"} {
		t.Run(how, func(t *testing.T) {
			Parallel(t)
			s, mended := busySite(t, 1), make(chan struct{})
			h := s.hosts[0]
			s.strike(targets["journal"], func(int64) error {
				if how == "fail" {
					return syscall.EIO
				}
				select {
				case <-mended:
				case <-t.Context().Done():
				}
				return nil
			})
			r := h.TypeOf(t, probe).Fresh().Ask("append", Value(1), Param("timeout", "300ms"))
			Check(t, Unless(Unsettled(r.Status), "%s\nwant no success", r))
			if cause := map[string]string{"fail": "input/output error", "hang": "the disk has not answered"}[how]; how == "fail" || *long {
				Eventually(t, func() error {
					r := h.TypeOf(t, probe).Fresh().Ask("append", Value(1), Param("timeout", "300ms"))
					return Unless(r.Status == 503 && strings.Contains(r.Body, cause), "%s\nwant a refusal that says %q", r, cause)
				})
			}
			s.outage(powerfs.Loss{}).recover(t, nil)
			s.hook.Store(nil)
			close(mended)
			s.write(2)
			s.checkAfterACut()
		})
	}
}

func TestTwoHostsGoOnWhileTheThirdsDiskIsSlowOrHangs(t *testing.T) {
	Parallel(t)
	s, mended := busySite(t, 3), make(chan struct{})
	every := target{ops: "^sync"}
	s.strike(every, func(int64) error { time.Sleep(100 * time.Millisecond); return nil })
	s.write(1)
	s.strike(every, func(int64) error {
		select {
		case <-mended:
		case <-t.Context().Done():
		}
		return nil
	})
	s.write(2)
	close(mended)
	s.awaitReady()
	s.check()
}
