// Command all fuzzes every target of the module in turn, as `go test -fuzz` takes only one. Run it from the root:
//
//	go run ./internal/fuzz/all -for 1m
//
// An input that fails is left in its package's testdata/fuzz, where the ordinary tests run it from then on.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

type target struct{ folder, name string }

func (t target) String() string { return t.folder + " " + t.name }

func main() {
	each := flag.Duration("for", 30*time.Second, "how long to fuzz each target")
	only := flag.String("run", "", "fuzz only the targets whose `folder and name` match this regular expression")
	workers := flag.Int("parallel", runtime.GOMAXPROCS(0), "how many processes fuzz at once")
	flag.Parse()
	if err := run(*each, *only, *workers); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(each time.Duration, only string, workers int) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	targets, err := find(os.DirFS("."), wanted)
	if err != nil {
		return err
	} else if len(targets) == 0 {
		return errors.New("no fuzz target matches; run this from the module's root")
	}
	var failures error
	for i, t := range targets {
		fmt.Printf("%d/%d %s\n", i+1, len(targets), t)
		output, err := t.fuzz(each, workers)
		if err != nil && ownDeadline.Match(output) {
			fmt.Println("Go took the end of the time for a failure; fuzzing this target again")
			_, err = t.fuzz(each, workers)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s failed: %w", t, err))
		}
	}
	return failures
}

// ownDeadline matches a run that failed only as its time ended, which is a race in Go 1.26: go.dev/issue/75804.
var ownDeadline = regexp.MustCompile(`(?m)^--- FAIL: \w+ \(.*\)\n {4}context deadline exceeded\nFAIL$`)

func (t target) fuzz(each time.Duration, workers int) ([]byte, error) {
	// By default the fuzzer may spend a minute on shrinking each input that reaches new code.
	cmd := exec.Command("go", "test", "./"+t.folder, "-run=^$", "-fuzz=^"+t.name+"$",
		"-fuzztime="+each.String(), "-fuzzminimizetime=100x", "-parallel="+strconv.Itoa(workers))
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.MultiWriter(os.Stdout, &output), os.Stderr
	err := cmd.Run()
	return output.Bytes(), err
}

var declaration = regexp.MustCompile(`(?m)^func (Fuzz\w*)\(\w+ \*testing\.F\)`)

func find(root fs.FS, wanted *regexp.Regexp) (targets []target, _ error) {
	err := fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, "_test.go") {
			if err == nil && d.IsDir() && name != "." && (d.Name()[0] == '.' || d.Name() == "testdata" || d.Name() == "node_modules") {
				return fs.SkipDir
			}
			return err
		}
		source, err := fs.ReadFile(root, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			if t := (target{path.Dir(name), string(match[1])}); wanted.MatchString(t.String()) {
				targets = append(targets, t)
			}
		}
		return err
	})
	return targets, err
}
