// Package toolchain is what every language's build has in common: running its
// tools, keeping what is slow to make, and writing a new project.
package toolchain

import (
	"context"
	"io"
)

// Language is how behaviours in one language are started and built.
type Language struct {
	Name    string   // As in --lang.
	Aliases []string // Other spellings of that.
	// Marks says, for an error, what a folder in this language holds.
	Marks string
	// Detect reports whether a folder holds this language's source, even source that does not compile.
	Detect func(dir string) bool
	// IsBehaviour reports whether a folder that was detected uses the SDK, or seems to if its files do not parse.
	IsBehaviour func(dir string) bool
	// Available says, quickly and building nothing, which tool is missing and how to install it.
	Available func() error
	// Build returns the module. The same source and tools give the same bytes, wherever the folder is.
	Build func(context.Context, Job) ([]byte, error)
	// Outputs names the folders that its tools write inside a project, which are no reason to build again.
	Outputs []string
	// Scaffold writes a project, with a copy of the SDK, into an empty folder.
	Scaffold func(dir, typeName string) error
	// Test is the commands that run a new project's tests.
	Test []string
}

// Job is one build.
type Job struct {
	Dir     string // Absolute, with no symbolic link in it.
	Scratch string // Absolute and empty, and removed afterwards.
	// Progress is told of work that takes more than a moment.
	Progress io.Writer
}
