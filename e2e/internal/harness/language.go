package harness

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Languages are those with an SDK, named as in --lang.
var Languages = []string{"go", "rust", "ts", "python", "c"}

var toolReport = sync.OnceValues(func() ([]byte, error) { return Command(Binary, "languages").Output() })

// Needs skips a test unless each language is wanted: named in E2E_LANGUAGES,
// or, if that is empty, installed and quick to set up.
func Needs(t *testing.T, languages ...string) {
	t.Helper()
	Check(t, noteSources())
	wanted := os.Getenv("E2E_LANGUAGES")
	for _, language := range languages {
		switch {
		case wanted == "all" || slices.Contains(strings.Split(wanted, ","), language):
		case wanted != "":
			t.Skipf("%s is not in E2E_LANGUAGES", language)
		case language == "python":
			t.Skip("python's engine takes minutes to build the first time; set E2E_LANGUAGES=all to test it")
		default:
			if tools := toolsOf(t, language); tools != "ready" {
				t.Skipf("%s: %s", language, tools)
			}
		}
	}
}

func toolsOf(t *testing.T, language string) string {
	t.Helper()
	_ = os.Getenv("PATH") // So that go test does not repeat a skip once the tools are on it.
	report, err := toolReport()
	Check(t, err)
	row := regexp.MustCompile(`(?m)^` + language + ` +(.*)`).FindSubmatch(report)
	Check(t, Unless(row != nil, "%s is not among:\n%s", language, report))
	return string(row[1])
}
