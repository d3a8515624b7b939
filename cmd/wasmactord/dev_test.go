package main

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestDevFollowsSavesAndKeepsState(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.ok("new", "tally")
	sh = sh.in("tally")
	source := sh.read("behaviour.go")

	d := sh.start("dev")
	api := sh.with("WASMACTOR_SERVER=" + d.url)
	example := d.await(regexp.MustCompile(`try: curl \S+/v1/actors/(\S+)/(\S+) -d '(.*)'\n`))
	api.prints(`"total": 1`, "ask", example[1], example[2], example[3])

	sh.write("behaviour.go", source+"\nvar _ = mistyped\n")
	d.await(regexp.MustCompile(`behaviour\.go:\d+:\d+: undefined: mistyped\n.*old code`))
	api.prints(`"total": 2`, "ask", "tally/demo", "add", `{"by":1}`)

	sh.write(".saving", strings.Replace(source, "below_zero", "too_low", 1))
	must(t, os.Rename(sh.path(".saving"), sh.path("behaviour.go")))
	d.await(regexp.MustCompile(`deployed tally version 2`))
	api.fails("too_low", "ask", "tally/demo", "add", `{"by":-3}`)
	d.stop(syscall.SIGINT)

	d = sh.start("dev")
	d.await(regexp.MustCompile(`deployed tally version 2`)) // unchanged code is no new version
	sh.prints(`"total": 2`, "state", "tally/demo", "--server", d.url)
	d.stop(syscall.SIGTERM)
}

func TestDevWithNoBehaviourSaysWhatToDo(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("main.go", "package main // but no behaviour")
	d := sh.start("dev")
	d.await(regexp.MustCompile("wasmactord new"))
	sh.prints("No types", "types", "--server", d.url)
}

func TestDevThatCannotStartLeavesNoData(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("broken/go.mod", "module broken\n\ngo 1.26\n")
	sh.write("broken/main.go", "package main\n\nfunc main() { mistyped() }\n")
	sh.fails("undefined: mistyped", "dev", "broken")
	sh.fails("wasmactord new", "dev", "missing")
	sh.fails("not a loopback address", "dev", "--listen", "no-port")
	sh.wantNo(".wasmactor")
}

// Deciding opens no socket and resolves no name.
func TestOnlyLoopbackAddressesSuitDev(t *testing.T) {
	for listen, want := range map[string]bool{
		"127.0.0.1:80": true, "localhost:0": true, "[::1]:80": true,
		":80": false, "0.0.0.0:80": false, "[::]:80": false, "192.0.2.1:80": false, "localhost.invalid:80": false, "": false,
	} {
		if isLoopback(listen) != want {
			t.Errorf("%q: want %t", listen, want)
		}
	}
}
