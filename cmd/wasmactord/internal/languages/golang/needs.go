package golang

import (
	"go/parser"
	"go/token"
	"io/fs"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor"
)

// needs is the part of this module's go.mod and go.sum that the SDK's copy depends on.
//
// It goes into the copy's go.mod and the project's go.work.sum. In the project's
// own go.mod it would make every build download, and `go mod tidy` would drop it.
type needs struct{ goVersion, require, sums string }

func sdkNeeds() (n needs, err error) {
	imports, err := sdkImports()
	for line := range strings.Lines(wasmactor.GoMod) {
		words := strings.Fields(strings.TrimPrefix(line, "require"))
		switch {
		case len(words) < 2:
		case words[0] == "go":
			n.goVersion = words[1]
		case slices.ContainsFunc(imports, func(path string) bool { return strings.HasPrefix(path+"/", words[0]+"/") }):
			module := words[0] + " " + words[1]
			n.require += "\t" + module + "\n"
			for sum := range strings.Lines(wasmactor.GoSum) {
				if strings.HasPrefix(sum, module+" ") || strings.HasPrefix(sum, module+"/go.mod ") {
					n.sums += sum
				}
			}
		}
	}
	return n, err
}

func sdkImports() (paths []string, err error) {
	err = fs.WalkDir(wasmactor.SDK, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(wasmactor.SDK, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			paths = append(paths, strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	return paths, err
}
