package main

import (
	"net"
	"strings"
	"syscall"
	"testing"
)

func TestServeMakesATokenAndKeepsIt(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	first := sh.start("serve", "--data", "data", "--log-level", "debug")
	token := sh.read("data/admin.token")
	sh.fails("--token", "types", "--server", first.url)
	sh.prints("No types", "types", "--server", first.url, "--token", token)
	first.stop(syscall.SIGTERM)

	sh.write("data/admin.token", "\ufeff"+token+"\r\n")
	second := sh.with("WASMACTOR_DATA=data").start("serve")
	sh.with("WASMACTOR_TOKEN="+token).prints(`{"items":[]}`, "types", "--server", second.url, "--json")
	second.stop(syscall.SIGINT)

	if strings.Contains(first.printed()+second.printed(), strings.TrimSpace(token)) {
		t.Error("the token was logged")
	}
}

func TestServeTakesItsTokenFromTheEnvironment(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.with("WASMACTOR_ADMIN_TOKEN= ").fails("no usable token", "serve", "--data", "data")
	d := sh.with("WASMACTOR_ADMIN_TOKEN=from-the-environment\n").start("serve", "--data", "data")
	sh.prints("No types", "types", "--server", d.url, "--token", "from-the-environment")

	sh.fails("in use", "serve", "--data", "data")
	sh.wantNo("data/admin.token")
}

func TestABusyPortChangesNothing(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer ln.Close()
	for _, command := range []string{"serve", "dev"} {
		sh.fails("choose a free address", command, "--data", "data", "--listen", ln.Addr().String())
		sh.wantNo("data")
	}
}
