package harness

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

var (
	// Root is the repository's, relative to the tests' folder.
	Root   = findRoot()
	Binary string
	// Cache is filled by the first host, so that no other has to compile. E2E_CACHE names one that packages share.
	Cache string
)

func findRoot() string {
	for _, dir := range []string{"..", "../.."} {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("run the tests in their own folder, as go test does")
}

// buildBinary builds Binary in dir, unless E2E_BINARY names one to test instead.
func buildBinary(dir string) (err error) {
	Binary, Cache = filepath.Join(dir, "bin", "wasmactord"), cmp.Or(os.Getenv("E2E_CACHE"), filepath.Join(dir, "cache"))
	if prebuilt := os.Getenv("E2E_BINARY"); prebuilt != "" {
		Binary, err = filepath.Abs(prebuilt)
		return err
	}
	return Run("go", "build", "-o", Binary, "./cmd/wasmactord")
}

// Module is a behaviour, and the type that it is deployed as.
type Module struct {
	Name     string
	Dir      string // Or a Wasm file.
	Language string // Set if a test may lack its tools.
	Wasm     []byte
	// Rebuilt behaves the same, with other bytes, so deploying it makes a new version.
	Rebuilt []byte

	failed error // Of the build, which is not tried again.
}

// Build compiles the module, leaving a file in dir.
func (m *Module) Build(dir string) (err error) {
	const customSection = "\x00\x08\x07rebuilt"
	file := m.Dir
	if filepath.Ext(file) != ".wasm" {
		file = filepath.Join(dir, m.Name+".wasm")
		if err := Run(Binary, "build", m.Dir, "-o", file); err != nil {
			return err
		}
	} else if !filepath.IsAbs(file) {
		file = filepath.Join(Root, file)
	}
	m.Wasm, err = os.ReadFile(file)
	m.Rebuilt = append(slices.Clip(m.Wasm), customSection...)
	return err
}

var toolOutputs = []string{"node_modules", "target", "__pycache__"}

// noteSources shows go test what the binary was built from. Otherwise it would
// repeat a cached pass after the host has changed. It sees only what tests read.
var noteSources = sync.OnceValue(func() error {
	return filepath.WalkDir(Root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != Root && (d.Name()[0] == '.' || slices.Contains(toolOutputs, d.Name())) {
			return filepath.SkipDir
		}
		return nil // Listing a folder notes each file's size and time.
	})
})

// Parallel starts every test.
func Parallel(t *testing.T) {
	t.Helper()
	t.Parallel()
	Check(t, noteSources())
}
