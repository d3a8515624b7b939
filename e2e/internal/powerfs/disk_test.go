package powerfs

import (
	"errors"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

type files = map[string]string

func mount(t *testing.T, image Image) *Disk {
	t.Helper()
	d, err := Mount(image)
	if errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func (d *Disk) try(script string) (string, error) {
	out, err := exec.Command("sh", "-ec", "cd -P "+d.Dir+" 2>/dev/null; "+script).CombinedOutput()
	return string(out), err
}

func (d *Disk) run(t *testing.T, script string) string {
	t.Helper()
	out, err := d.try(script)
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

func (d *Disk) leaves(t *testing.T, loss Loss, want files) {
	t.Helper()
	if got := Images(loss, d)[0].Files(); !maps.Equal(got, want) {
		t.Errorf("%+v leaves %q, want %q", loss, got, want)
	}
}

func TestOnlyWhatWasSyncedOutlastsATotalLoss(t *testing.T) {
	const safe = "printf old >f; sync f .; "
	for script, want := range map[string]files{
		"printf x >f":                                    {},
		"printf x >f; sync f":                            {},
		"printf x >f; sync .":                            {"f": ""},
		"printf x >f; sync -d f; sync .":                 {"f": "x"},
		"printf x | dd of=f oflag=sync; sync .":          {"f": "x"},
		"printf x | dd of=f oflag=dsync; sync .":         {"f": "x"},
		"mkdir d; printf x >d/f; sync d/f d":             {},
		"mkdir d; printf x >d/f; sync d/f .":             {"d/": ""},
		safe + "printf more >>f":                         {"f": "old"},
		safe + ": >f":                                    {"f": "old"},
		safe + "truncate -s1 f; truncate -s3 f; sync f":  {"f": "o\x00\x00"},
		safe + "rm f":                                    {"f": "old"},
		safe + "rm f; sync .":                            {},
		safe + "printf new >g; sync g; mv g f":           {"f": "old"},
		safe + "printf new >g; mv g f; sync .":           {"f": ""},
		safe + "ln f g; sync .; printf er >>g; sync g":   {"f": "older", "g": "older"},
		safe + "mkdir d; sync .; mv f g; mv g d; sync d": {"d/": "", "d/g": "old"},
	} {
		t.Run(script, func(t *testing.T) {
			d := mount(t, Image{})
			d.run(t, script)
			d.leaves(t, Loss{}, want)
		})
	}
}

func TestAPartialLossTearsAndReordersOnlyWhatIsUnsynced(t *testing.T) {
	d := mount(t, Image{})
	sector := func(letter string) string { return strings.Repeat(letter, sectorSize) }
	d.run(t, "printf "+sector("a")+" >f; mkdir x; sync f .; printf "+sector("b")+sector("c")+" >>f; mv x y; mv y z; : >later")
	contents, folders := map[string]bool{}, map[string]bool{}
	for seed := range uint64(500) {
		left := Images(Loss{0.5, seed}, d)[0].Files()
		d.leaves(t, Loss{0.5, seed}, left)
		contents[strings.NewReplacer(sector("a"), "a", sector("b"), "b", sector("c"), "c", sector("\x00"), "0").Replace(left["f"])] = true
		folders[strings.Join(slices.Sorted(maps.Keys(left)), " ")] = true
	}
	if got, want := slices.Sorted(maps.Keys(contents)), []string{"a", "a0", "a00", "a0c", "ab", "ab0", "abc"}; !slices.Equal(got, want) {
		t.Errorf("the file's sectors were %q, want %q", got, want)
	}
	if got, want := slices.Sorted(maps.Keys(folders)), []string{"f later x/", "f later y/", "f later z/", "f x/", "f y/", "f z/"}; !slices.Equal(got, want) {
		t.Errorf("the names were %q, want %q", got, want)
	}
	d.leaves(t, Loss{Keep: 1}, files{"f": sector("a") + sector("b") + sector("c"), "z/": "", "later": ""})
}

func TestACutAtAnOperationLeavesAnImageToGoOnFrom(t *testing.T) {
	d := mount(t, Image{})
	cut := sync.OnceValue(func() Image { return Cut(Loss{}, d)[0] })
	d.Before(func(op Op) error {
		if op == (Op{Rename, "d/h"}) {
			cut()
		}
		return nil
	})
	if out, err := d.try("mkdir d; printf x >d/f; ln d/f d/g; sync d/f d .; mv d/g d/h"); err == nil {
		t.Fatalf("a disk with no power renamed a file: %s", out)
	}
	next := mount(t, cut())
	if got := next.run(t, "printf y >>d/f; sync d/f; ls d; cat d/g"); got != "f\ng\nxy" {
		t.Errorf("the next disk shows %q", got)
	}
	if got := cut().Files()["d/f"]; got != "x" {
		t.Errorf("the image has changed to %q", got)
	}
}

func TestAFailedSyncLosesItsBytesBehindTheKernelsCache(t *testing.T) {
	d := mount(t, Image{})
	d.run(t, "printf old >f; sync f .; printf new >>f")
	d.Before(func(Op) error { return syscall.ENOSPC })
	if out, _ := d.try("LC_ALL=C sync f"); !strings.Contains(out, "No space left") {
		t.Fatalf("the sync said %q", out)
	}
	d.Before(func(Op) error { return nil })
	if got := d.run(t, "sync f; cat f; dd if=f iflag=nocache count=0 status=none; cat f"); got != "oldnew"+"old\x00\x00\x00" {
		t.Errorf("the file reads %q, before and after the cache is dropped", got)
	}
	d.leaves(t, Loss{}, files{"f": "old\x00\x00\x00"})
}
