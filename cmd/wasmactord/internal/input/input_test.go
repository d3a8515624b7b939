package input

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesAndStdinInEveryEditorsEncoding(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"plain":     {`[9223372036854775807]`, `[9223372036854775807]`},
		"BOM, CRLF": {"\ufeff\"é\"\r\n", `"é"`},
		"UTF-16LE":  {"\xff\xfe\"\x00\xe9\x00\"\x00\r\x00\n\x00", `"é"`},
		"UTF-16BE":  {"\xfe\xff\x00\"\x00\xe9\x00\"", `"é"`},
		"one byte":  {"7", "7"},
		"blank":     {"\ufeff\r\n", ""},
	} {
		path := filepath.Join(t.TempDir(), "body.json")
		if err := os.WriteFile(path, []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, arg := range []string{"@" + path, "-"} {
			if got, err := JSON(arg, strings.NewReader(tc.text)); err != nil || string(got) != tc.want {
				t.Errorf("%s from %s: got %q, %v; want %q", name, arg, got, err, tc.want)
			}
		}
	}
}

func TestErrorsNameTheSource(t *testing.T) {
	for arg, want := range map[string]string{
		"{by:1}":              "quote it for the shell",
		"[\n1,\n]":            "line 3",
		"{\"a\":1,\n\"a\":2}": `line 2: the key "a" is given twice`,
		"{\"caf\xe9\":1}":     "UTF-8",
		"{} {}":               "after top-level value",
		"-":                   "standard input is not JSON",
		"@missing.json":       "missing.json",
	} {
		if _, err := JSON(arg, strings.NewReader("{")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", arg, err, want)
		}
	}
}
