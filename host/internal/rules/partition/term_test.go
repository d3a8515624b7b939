package partition_test

import (
	"crypto/sha256"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Terms are stored, so a search must go on making the same ones.
func TestTermsDoNotChange(t *testing.T) {
	for value, hashed := range map[string]string{`"p\u00e4id"`: "a.b\x00\"päid", `1.50e1`: "a.b\x0015", `true`: "a.b\x00true"} {
		sum := sha256.Sum256([]byte(hashed))
		if got := partition.TermOf("a.b", field.Text([]byte(value))); got != entry.Term(sum[:16]) {
			t.Errorf("the term of %s is no longer the hash of %q", value, hashed)
		}
	}
}
