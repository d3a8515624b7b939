package c

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// stackBytes is a part of every instance's memory. The stack comes first there, so running off its end traps.
const stackBytes = 256 << 10

var (
	cFlags      = []string{"-std=gnu2x", "-O2", "-UNDEBUG", "-fno-stack-protector"}
	cxxFlags    = []string{"-std=gnu++20", "-O2", "-UNDEBUG", "-fno-stack-protector", "-fno-exceptions"}
	authorFlags = []string{
		"-I.", "-fmacro-backtrace-limit=1",
		// A build that succeeds shows no warnings. The last of these is what keeps a decider's state const.
		"-Werror=return-type", "-Werror=unused-result", "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",
		// Wasm would let a null pointer or a wrong index reach memory that actors share, and a wrapped sum be stored.
		"-fsanitize=null,array-bounds,signed-integer-overflow", "-fno-sanitize-trap=all", "-fno-sanitize-recover=all",
	}
	// With -O here, clang would run whatever wasm-opt it finds.
	linkFlags = []string{"-mexec-model=reactor", "-Wl,-z,stack-size=" + strconv.Itoa(stackBytes), "-o", "behaviour.wasm"}
)

func build(ctx context.Context, job toolchain.Job) ([]byte, error) {
	hasCXX := len(sources(job.Dir, "cpp", "cc")) > 0
	cc, err := findCompiler(ctx, hasCXX)
	if err != nil {
		return nil, err
	}
	flags, err := readFlags(job.Dir)
	if err != nil {
		return nil, err
	}
	sdk, err := findSDK(job, flags)
	if err != nil {
		return nil, err
	}
	objects, err := compileSDK(ctx, job, cc, sdk)
	if err != nil {
		return nil, err
	}
	flags = append(flags, "-I"+filepath.Join(sdk, "include"), "-include", filepath.Join(sdk, "wasm", "checked.h"))
	for i, source := range sources(job.Dir, "c", "cpp", "cc", "zig") {
		object := filepath.Join(job.Scratch, fmt.Sprintf("%d-%s.o", i, filepath.Base(source)))
		if err := compileOwn(ctx, job, cc, flags, source, object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	if _, err := cc.run(ctx, job.Scratch, hasCXX, slices.Concat(linkFlags, cc.link, objects)...); err != nil {
		if strings.Contains(err.Error(), "undefined symbol: wa_exported") {
			return nil, errors.New("no file has WA_EXPORT; add WA_EXPORT(name) after the WA_BEHAVIOUR")
		}
		return nil, err
	}
	module, err := os.ReadFile(filepath.Join(job.Scratch, "behaviour.wasm"))
	if err != nil {
		return nil, err
	}
	return withoutDebugging(module)
}

// compileOwn compiles one of the author's files. It is named by a relative path, which is what __FILE__ gives.
func compileOwn(ctx context.Context, job toolchain.Job, cc compiler, flags []string, source, object string) (err error) {
	args := slices.Concat(authorFlags, []string{"-ffile-prefix-map=" + job.Dir + "=."}, flags, []string{"-c", source, "-o", object})
	switch filepath.Ext(source) {
	case ".c":
		_, err = cc.run(ctx, job.Dir, false, slices.Concat(cFlags, args)...)
	case ".zig":
		shared := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
			return !strings.HasPrefix(flag, "-I") && !strings.HasPrefix(flag, "-D")
		})
		_, err = zig.Run(ctx, job.Dir, nil, slices.Concat(
			[]string{"build-obj", "-target", "wasm32-wasi", "-mcpu", zigCPU, "-O", "ReleaseSafe", "-fno-stack-protector", "-lc", "-I."}, shared,
			[]string{"--cache-dir", filepath.Join(job.Scratch, "zig"), "-femit-bin=" + object, source})...)
	default:
		_, err = cc.run(ctx, job.Dir, true, slices.Concat(cxxFlags, args)...)
	}
	return err
}

// compileSDK returns the SDK's objects, which are kept for the next build.
func compileSDK(ctx context.Context, job toolchain.Job, cc compiler, sdk string) (objects []string, _ error) {
	version, err := cc.run(ctx, job.Scratch, false, "--version")
	if err != nil {
		return nil, err
	}
	inputs := [][]byte{version, []byte(strings.Join(slices.Concat(cc.c, cFlags), " "))}
	var units []string
	for _, pattern := range []string{"include/*.h", "include/*/*.h", "src/*.[ch]", "wasm/*.c"} {
		names, _ := fs.Glob(os.DirFS(sdk), pattern)
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join(sdk, name))
			if err != nil {
				return nil, err
			}
			if inputs = append(inputs, []byte(name), text); filepath.Ext(name) == ".c" {
				units = append(units, name)
			}
		}
	}
	objectOf := func(dir, unit string) string { return filepath.Join(dir, filepath.Base(unit)+".o") }
	dir, err := toolchain.Cached(ctx, job.Progress, "c-sdk", inputs, func(dir string) error {
		fmt.Fprintf(job.Progress, "compiling the C SDK with %s, once\n", cc.Program)
		for _, unit := range units {
			if _, err := cc.run(ctx, sdk, false, append(slices.Clone(cFlags), "-Iinclude", "-c", unit, "-o", objectOf(dir, unit))...); err != nil {
				return err
			}
		}
		return nil
	})
	for _, unit := range units {
		objects = append(objects, objectOf(dir, unit))
	}
	return objects, err
}
