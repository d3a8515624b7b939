package power

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

// site is one host or three, each with a disk of its own.
type site struct {
	t      *testing.T
	hosts  Cluster
	ledger ledger
	hook   atomic.Pointer[func(host int, op powerfs.Op) error]

	mu    sync.Mutex
	disks []*powerfs.Disk
}

// newSite returns a host on each image, not yet started.
func newSite(t *testing.T, images ...powerfs.Image) *site {
	t.Helper()
	s := &site{t: t, disks: make([]*powerfs.Disk, len(images))}
	if len(images) == 1 {
		s.hosts = Cluster{NewHost(t)}
	} else {
		s.hosts = NewCluster(t)
	}
	for i, image := range images {
		s.hosts[i].Token, s.hosts[i].Env = "the-admin-token-of-every-site", []string{"WASMACTOR_CLUSTER_SECRET=the-secret-that-every-site-shares"}
		s.mount(i, image)
	}
	return s
}

func emptySite(t *testing.T, hosts int) *site { return newSite(t, make([]powerfs.Image, hosts)...) }

// busySite has started, and its writers are at work.
func busySite(t *testing.T, hosts int) *site {
	t.Helper()
	s := emptySite(t, hosts)
	s.found()
	s.write(1)
	return s
}

func (s *site) mount(host int, image powerfs.Image) {
	s.t.Helper()
	d, err := powerfs.Mount(image)
	if errors.Is(err, powerfs.ErrUnavailable) {
		s.t.Skip(err)
	}
	Check(s.t, err)
	s.t.Cleanup(func() {
		if Check(s.t, d.Close()); s.t.Failed() {
			s.t.Logf("host %d started on:%s", host, listing(image))
		}
	})
	d.Before(func(op powerfs.Op) error {
		if hook := s.hook.Load(); hook != nil {
			return (*hook)(host, op)
		}
		return nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disks[host], s.hosts[host].Dir = d, d.Dir+"/data"
}

func listing(image powerfs.Image) string {
	var text strings.Builder
	files := image.Files()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(path, "/") || strings.HasSuffix(path, "msgs/") {
			fmt.Fprintf(&text, "\n%s %d", path, len(files[path]))
		}
	}
	return text.String()
}

func (s *site) before(hook func(host int, op powerfs.Op) error) { s.hook.Store(&hook) }

func (s *site) allDisks() []*powerfs.Disk {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.disks)
}

// start returns once every host is ready.
func (s *site) start() {
	s.t.Helper()
	for _, h := range s.hosts {
		if h.URL.Load() == nil {
			h.Start(s.t)
		}
	}
	s.awaitReady()
}

func (s *site) awaitReady() {
	s.t.Helper()
	for _, h := range s.hosts {
		Eventually(s.t, func() error {
			if slices.ContainsFunc(s.hosts, (*Host).HasExited) {
				s.t.Fatal(ErrExited)
			}
			r := h.Get(s.t, "/readyz")
			return Unless(r.Status == 200, "%s", r)
		})
	}
}

func (s *site) kill() {
	for _, h := range s.hosts {
		h.End(syscall.SIGKILL)
	}
}

// cut takes the power from some hosts at one instant, and gives them back their disks. It does not start them.
func (s *site) cut(loss powerfs.Loss, hosts ...int) {
	s.t.Helper()
	var disks []*powerfs.Disk
	for _, i := range hosts {
		disks = append(disks, s.allDisks()[i])
	}
	images := powerfs.Cut(loss, disks...)
	for _, i := range hosts {
		s.hosts[i].Signal(syscall.SIGKILL)
	}
	for n, i := range hosts {
		s.hosts[i].End(syscall.SIGKILL)
		s.mount(i, images[n])
	}
}

// outage is what a cut of all the disks would have left, and what had been promised by then.
type outage struct {
	images []powerfs.Image
	promises
}

func (s *site) outage(loss powerfs.Loss) outage {
	s.ledger.Lock()
	defer s.ledger.Unlock()
	return outage{powerfs.Images(loss, s.allDisks()...), s.ledger.promises}
}

var (
	mendable = regexp.MustCompile(`nothing is lost`) // As is a stream that was being deleted or copied.
	alarm    = regexp.MustCompile(`mendable: (the log in |.*(index\.db|journal\.ends/\w+) is damaged)`)
)

// raisesNoAlarm sees that what a cut has left does not pass for a loss, nor for damage to a Raft log or to what is never synced.
func (s *site) raisesNoAlarm() {
	s.t.Helper()
	for _, h := range s.hosts {
		if _, err := os.Stat(h.Dir + "/format.json"); err != nil { // The cut came before that.
			continue
		}
		out, err := Command(Binary, "verify", h.Dir).CombinedOutput()
		alarmed := slices.ContainsFunc(strings.Split(string(out), "\n"), func(line string) bool {
			return alarm.MatchString(line) && (s.ledger.ending == "" || !strings.Contains(line, s.ledger.ending))
		})
		if err != nil && (!mendable.Match(out) || alarmed) {
			s.t.Errorf("after a cut, verify says:\n%s", out)
		}
	}
}

// recover starts new hosts on the images, and holds them to the promises.
func (o outage) recover(t *testing.T, hook func(*site, powerfs.Op)) *site {
	t.Helper()
	s := newSite(t, o.images...)
	s.ledger.promises = o.promises
	if s.raisesNoAlarm(); hook != nil {
		s.before(func(_ int, op powerfs.Op) error { hook(s, op); return nil })
	}
	s.start()
	o.check(s)
	return s
}
