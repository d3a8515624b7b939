package term

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestLineEscapesWhatDrivesATerminal(t *testing.T) {
	got := Line("a\x1b[2J\r\n\x7f\u009b\u202e\x9b é😀")
	if want := `a\u001b[2J\u000d\u000a\u007f\u009b\u202e` + "\ufffd é😀"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIndentedMarksEveryLaterLine(t *testing.T) {
	if got, want := Indented("panic\n\tat f\rx"), "panic\n  | \tat f\\u000dx"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	var out strings.Builder
	if err := JSON(&out, json.RawMessage("{ \"n\":\r\n9223372036854775807, \"s\": \"<\u009b>\" }"), false); err != nil {
		t.Fatal(err)
	}
	if want := `{"n":9223372036854775807,"s":"<\u009b>"}` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestFieldsLeaveOutEmptyValues(t *testing.T) {
	var out strings.Builder
	err := Fields(&out, "id", "a\tb", "due", time.Time{}, "body", json.RawMessage(nil), "parent", (*time.Time)(nil), "depth", 0)
	if want := "id:     a\\u0009b\ndepth:  0\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", &out, err, want)
	}
}

func TestQuoteSurvivesAShell(t *testing.T) {
	for _, word := range []string{"", "plain/1", "it's $HOME", `{"a":"b c"}`} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+Quote(word)).Output()
		if err != nil || string(out) != "["+word+"]" {
			t.Errorf("%q came back as %q, %v", word, out, err)
		}
	}
}
