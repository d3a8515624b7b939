package c

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

const (
	// The oldest clang that takes the SDK's C, and the newest that is looked for by number.
	oldestClang, newestClang = 14, 30

	// zigCPU keeps Zig within Wasm 2.0.
	zigCPU = "mvp+bulk_memory+sign_ext+nontrapping_fptoint"

	installC   = "apt-get install clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32"
	installCXX = " libc++-19-dev-wasm32 libc++abi-19-dev-wasm32"
)

var zig = toolchain.Tool{Program: "zig", Install: "install Zig 0.15 from ziglang.org, or with `brew install zig`"}

// compiler compiles and links for WASI.
type compiler struct {
	toolchain.Tool
	// The arguments that every command starts with, for C and for C++.
	c, cxx []string
	link   []string
}

func (c compiler) run(ctx context.Context, dir string, cxx bool, args ...string) ([]byte, error) {
	first := c.c
	if cxx {
		first = c.cxx
	}
	// The variable fixes __DATE__ and __TIME__.
	return c.Run(ctx, dir, []string{"SOURCE_DATE_EPOCH=0"}, slices.Concat(first, args)...)
}

func clangs() (all []compiler) {
	programs := []string{"clang"}
	for version := newestClang; version >= oldestClang; version-- {
		programs = append(programs, "clang-"+strconv.Itoa(version))
	}
	if sdk := os.Getenv("WASI_SDK_PATH"); sdk != "" {
		programs = slices.Insert(programs, 0, filepath.Join(sdk, "bin", "clang"))
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		for _, target := range []string{"wasm32-wasi", "wasm32-wasip1"} { // Newer libraries have only the second name.
			flags := []string{"--target=" + target, "-mbulk-memory", "-msign-ext", "-mnontrapping-fptoint"}
			all = append(all, compiler{
				Tool: toolchain.Tool{Program: program}, c: flags, cxx: append([]string{"--driver-mode=g++"}, flags...),
				link: []string{"-Wl,--stack-first"}, // Zig does so unasked.
			})
		}
	}
	return all
}

// findCompiler returns the first clang that has all it needs to link, or else Zig's.
func findCompiler(ctx context.Context, cxx bool) (compiler, error) {
	var tried error
	for _, c := range clangs() {
		err := c.linkNothing(ctx, cxx)
		if err == nil {
			return c, nil
		} else if tried == nil {
			tried = err
		}
	}
	if _, err := exec.LookPath(zig.Program); err == nil {
		flags := []string{"--target=wasm32-wasi", "-mcpu=" + zigCPU}
		return compiler{Tool: zig, c: append([]string{"cc"}, flags...), cxx: append([]string{"c++"}, flags...)}, nil
	}
	install := installC
	if cxx {
		install += installCXX
	}
	return compiler{}, errors.Join(fmt.Errorf("this needs a clang that can link for wasm32-wasi; on Debian or Ubuntu run `sudo %s`, "+
		"and elsewhere install Zig (`brew install zig`) or set WASI_SDK_PATH to a wasi-sdk", install), tried)
}

// linkNothing fails if the linker, a library or its headers are missing.
func (c compiler) linkNothing(ctx context.Context, cxx bool) error {
	language, header := "c", "stdlib.h"
	if cxx {
		language, header = "c++", "cstddef"
	}
	dir, err := os.MkdirTemp("", "wasmactor-clang-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	_, err = c.run(ctx, dir, cxx, "-mexec-model=reactor", "-include", header, "-x", language, os.DevNull, "-o", "empty.wasm")
	return err
}
