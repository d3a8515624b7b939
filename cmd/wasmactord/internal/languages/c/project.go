package c

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// flagsFile has a compiler flag on each line. Editors that use clangd read it too.
const flagsFile = "compile_flags.txt"

// sources returns the files of a folder and its src that have these extensions, less tests and editors' leavings.
func sources(dir string, extensions ...string) (names []string) {
	for _, extension := range extensions {
		for _, pattern := range []string{"*.", "src/*."} {
			found, _ := fs.Glob(os.DirFS(dir), pattern+extension)
			names = append(names, slices.DeleteFunc(found, func(name string) bool {
				return strings.HasSuffix(name, "_test."+extension) || path.Base(name)[0] == '.'
			})...)
		}
	}
	return names
}

func readFlags(dir string) (flags []string, _ error) {
	text, err := input.File(filepath.Join(dir, flagsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" {
			flags = append(flags, splitFlags(line)...)
		}
	}
	return flags, nil
}

var (
	laterFlag  = regexp.MustCompile(`\s+(--?[A-Za-z])`)
	looseValue = regexp.MustCompile(`(?m)^(?:(-[IDU])|(-[a-z]+))[ \t]+`)
)

// splitFlags parts a line that was typed as for a shell, as `make test` does. The compiler would take "-DA -DB" for one
// macro, and "-I lib" for a folder whose name starts with a space. Other spaces belong to a path or a value.
func splitFlags(line string) []string {
	if !strings.ContainsAny(line, `"'`) {
		line = looseValue.ReplaceAllString(laterFlag.ReplaceAllString(line, "\n$1"), "$2\n$1")
	}
	return strings.FieldsFunc(line, func(r rune) bool { return r == '\n' })
}

// findSDK returns the SDK whose headers the flags name, or else the project's copy, or else a copy of the program's own.
func findSDK(job toolchain.Job, flags []string) (string, error) {
	for _, flag := range append(slices.Clone(flags), "-I"+toolchain.SDKDir+"/include") {
		include, ok := strings.CutPrefix(flag, "-I")
		if !filepath.IsAbs(include) {
			include = filepath.Join(job.Dir, include)
		}
		if sdk := filepath.Dir(filepath.Clean(include)); ok && toolchain.Has(include, "wasmactor.h") && toolchain.Has(sdk, "wasm/*.c") {
			return sdk, nil
		}
	}
	sdk := filepath.Join(job.Scratch, toolchain.SDKDir)
	return sdk, copySDK(sdk)
}
