package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileOfSettingsThatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{`{"keep":3,"keep":30}`: `"keep" is given twice`, "\r\n": "is empty", `[]`: "JSON object"} {
		path := filepath.Join(t.TempDir(), "settings.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readObject("@" + path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want %q", text, got, err, want)
		}
	}
}
