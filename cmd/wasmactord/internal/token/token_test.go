package token

import (
	"os"
	"testing"
)

func TestATokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	path := Path(t.TempDir())
	made, err := LoadOrCreate(path)
	if err != nil || len(made) < 26 {
		t.Fatalf("got %q, %v", made, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v; want mode 0600", info, err)
	}
	if again, err := LoadOrCreate(path); err != nil || again != made {
		t.Errorf("got %q, %v; want %q again", again, err, made)
	}
}

func TestAnEditedTokenIsCleanedOrRefused(t *testing.T) {
	for stored, want := range map[string]string{"\ufeff secret\r\n": "secret", "": "", "\ufeff\n": "", "two\nlines": ""} {
		path := Path(t.TempDir())
		if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := LoadOrCreate(path); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", stored, got, err, want)
		}
	}
}
