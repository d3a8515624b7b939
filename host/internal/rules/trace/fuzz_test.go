package trace_test

import (
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

// FuzzHeaders requires that what is passed on is safe in a header, within its bound, and read back the same.
func FuzzHeaders(f *testing.F) {
	f.Add("00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "a=b, c@d=e f")
	f.Fuzz(func(t *testing.T, parent, state string) {
		given := trace.Parse(parent, state)
		if given == nil {
			return
		}
		sent, size := map[string]string{}, 0
		trace.Inject(given, func(name, value string) {
			if sent[name], size = value, size+len(name)+len(value); strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Errorf("%s is %q", name, value)
			}
		})
		if again := trace.Parse(sent[trace.Parent], sent[trace.State]); again == nil || *again != *given || size > trace.HeaderBytes(given) {
			t.Errorf("%+v is sent as %q, and comes back as %+v", given, sent, again)
		}
	})
}
