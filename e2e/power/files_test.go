package power

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

func TestTheAdminTokenOutlastsACutAsSoonAsItIsAnnounced(t *testing.T) {
	Parallel(t)
	s := emptySite(t, 1)
	h := s.hosts[0]
	h.Token, h.Dir = "", h.Dir+"/in/new/folders"
	h.Start(t)
	token := func(loss powerfs.Loss) string {
		return powerfs.Images(loss, s.allDisks()...)[0].Files()["data/in/new/folders/admin.token"]
	}
	if made, left := token(powerfs.Loss{Keep: 1}), token(powerfs.Loss{}); made == "" || left != made {
		t.Fatalf("the token was lost: it had %d bytes, and %d are left", len(made), len(left))
	}
}

// backUp writes a backup to a disk that then loses power. The site's writers end.
func (s *site) backUp() (file string) {
	s.ledger.stop()
	to := emptySite(s.t, 1)
	Check(s.t, Run(Binary, "backup", to.hosts[0].Dir, "--server", *s.hosts[0].URL.Load(), "--token", s.hosts[0].Token))
	to.mount(0, powerfs.Cut(powerfs.Loss{}, to.allDisks()...)[0])
	return to.hosts[0].Dir
}

func TestABackupAndItsRestoreOutlastCuts(t *testing.T) {
	Parallel(t)
	from := busySite(t, 1)
	from.insist("POST", "/v1/compact", "").Is(200) // So that the streams start past their first record.
	file, promised := from.backUp(), from.ledger.now()
	s, during := emptySite(t, 1), newMoments(Random(t))
	s.before(func(_ int, op powerfs.Op) error { during.consider(s, op); return nil })
	Check(t, Run(Binary, "restore", file, "--data", s.hosts[0].Dir))
	s.hook.Store(nil)
	outage{s.outage(powerfs.Loss{}).images, promised}.recover(t, nil)

	picked := during.pick(max(1, *cuts), *only)
	for _, moment := range slices.Sorted(maps.Keys(picked)) {
		t.Run("restore"+moment, func(t *testing.T) {
			s := newSite(t, picked[moment].images...)
			// It can be run again, unless it had all but finished.
			if err := Run(Binary, "restore", file, "--data", s.hosts[0].Dir); err != nil && !strings.Contains(err.Error(), "is not empty") {
				t.Fatal(err)
			}
			s.start()
			promised.check(s)
		})
	}
	if *cuts > 0 {
		t.Run("conversion", func(t *testing.T) { convert(t, from.outage(powerfs.Loss{})) })
	}
}

// convert founds a cluster on a standalone host's data, and recovers from cuts along the way.
func convert(t *testing.T, before outage) {
	s, during := newSite(t, before.images[0], powerfs.Image{}, powerfs.Image{}), newMoments(Random(t))
	s.ledger.promises = before.promises
	Check(t, Run(Binary, "cluster", "convert", "--data", s.hosts[0].Dir, "--name", "a"))
	s.before(func(_ int, op powerfs.Op) error { during.consider(s, op); return nil })
	s.start()
	s.hook.Store(nil)
	picked := during.pick(*cuts, *only)
	picked["the end"] = s.outage(powerfs.Loss{})
	s.kill()
	for _, moment := range slices.Sorted(maps.Keys(picked)) {
		t.Run(moment, func(t *testing.T) { picked[moment].recover(t, nil) })
	}
}
