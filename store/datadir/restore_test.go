package datadir

import (
	"os"
	"testing"
)

func TestARestoredDirectoryGoesToItsFirstHost(t *testing.T) {
	for _, tc := range []struct{ keptFor, first, refused string }{{"", "", "a"}, {"", "a", ""}, {"a", "a", "b"}} {
		path := t.TempDir()
		if err := Restore(path, tc.keptFor, func(d *Dir) error { return os.Mkdir(d.Journal(), 0o700) }); err != nil {
			t.Fatal(err)
		}
		d, err := Open(path, tc.first)
		if err != nil {
			t.Fatal(err)
		}
		if d.HasSetAside() != (tc.first != "") || d.Close() != nil {
			t.Errorf("%+v: only a cluster's host has a journal to import", tc)
		}
		if _, err := Open(path, tc.refused); err == nil {
			t.Errorf("%+v: another host opened it", tc)
		}
	}
}
