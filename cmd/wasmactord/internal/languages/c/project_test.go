package c

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFlagsAreReadAsEditorsSaveThem(t *testing.T) {
	for _, text := range []string{"-g\n-w", "\ufeff-g\r\n\r\n -w\r\n", "\xff\xfe-\x00g\x00\r\x00\n\x00-\x00w\x00"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, flagsFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readFlags(dir); err != nil || !slices.Equal(got, []string{"-g", "-w"}) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestFlagsThatShareALineArePartedAndSpacesInValuesAreKept(t *testing.T) {
	for line, want := range map[string][]string{
		"-DA -DB":                      {"-DA", "-DB"},
		"-I lib\t-D  A=1 --std=gnu17":  {"-Ilib", "-DA=1", "--std=gnu17"},
		"-include my prefix.h -w":      {"-include", "my prefix.h", "-w"},
		"-I/My Work - old/sdk/include": {"-I/My Work - old/sdk/include"},
		"-DLEAST=1 -2":                 {"-DLEAST=1 -2"},
		`-DUSAGE="try -h"`:             {`-DUSAGE="try -h"`},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, flagsFile), []byte(line), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readFlags(dir); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", line, got, err, want)
		}
	}
}
