package evolve

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// languages are those that have a purse in testdata.
var languages = []string{
	"go",
	"rust",
	"c",
	"ts",
	"python",
}

var (
	shared *Host
	bare   = purse("go", "bare")
)

func TestMain(m *testing.M) { Main(m, Share(&shared, bare)) }

func purse(language, version string) *Module {
	return &Module{Name: language + "-" + version, Dir: "e2e/evolve/testdata/" + language + "/" + version, Language: language}
}
