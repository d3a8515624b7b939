// Package typescript starts and builds behaviours in TypeScript and JavaScript.
package typescript

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// sdkPackage is the name under which a project depends on the SDK.
const sdkPackage = "wasmactor"

// Language is TypeScript, and JavaScript too.
var Language = toolchain.Language{
	Name: "ts", Aliases: []string{"typescript", "js", "javascript"}, Marks: "package.json",
	Test: []string{"npm install", "npm test"}, Outputs: []string{"node_modules"},
	Detect: func(dir string) bool { return toolchain.Has(dir, "package.json") },
	IsBehaviour: func(dir string) bool {
		p, err := readPackage(dir)
		return p.needs()[sdkPackage] != "" || err != nil && toolchain.Mentions(dir, "package.json", sdkPackage)
	},
	Available: func() error { return checkTools(context.Background()) },
	Build:     build, Scaffold: scaffold,
}

func build(ctx context.Context, job toolchain.Job) ([]byte, error) {
	p, err := readPackage(job.Dir)
	if err != nil {
		return nil, err
	}
	if p.needs()[sdkPackage] == "" {
		return nil, fmt.Errorf("its package.json does not depend on %s; start from a project made by `wasmactord new --lang ts`", sdkPackage)
	}
	if err := checkTools(ctx); err != nil {
		return nil, err
	}
	if err := install(ctx, job, p); err != nil {
		return nil, err
	}
	// The tools and the engine are those of the project's own SDK, which they must match.
	sdk := filepath.Join(job.Dir, "node_modules", sdkPackage)
	file := filepath.Join(job.Scratch, "bundle.js")
	if _, err := node.Run(ctx, job.Dir, nil, filepath.Join(sdk, "tools", "cli.js"), "bundle", file); err != nil {
		return nil, err
	}
	script, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	engine, err := makeEngine(ctx, job.Progress, filepath.Join(sdk, "engine"))
	if err != nil {
		return nil, fmt.Errorf("make the JavaScript engine: %w", err)
	}
	return load(ctx, engine, script)
}
