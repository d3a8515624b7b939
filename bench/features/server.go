package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"github.com/valyala/fasthttp"
)

const token = "only-for-benchmarks-on-loopback"

var modules = map[string]string{
	"order": "./examples/order-wasm", "counter": "./examples/counter", "probe": "./guest-sdk/conformance/go",
}

func build(dir string) {
	binary := filepath.Join(dir, "wasmactord")
	commands := []*exec.Cmd{exec.Command("go", "build", "-o", binary, "./cmd/wasmactord")}
	for name, source := range modules {
		commands = append(commands, exec.Command(binary, "build", source, "-o", filepath.Join(dir, name+".wasm")))
	}
	for _, cmd := range commands {
		cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(cmd.Run())
	}
}

// server is a wasmactord process and its data.
type server struct {
	built, data string
	process     *exec.Cmd
	client      *fasthttp.HostClient
}

// with starts the server for use, and then removes it and its data.
func (s *server) with(use func(*server)) {
	defer os.RemoveAll(s.data)
	defer s.stop(syscall.SIGKILL)
	s.start()
	use(s)
}

var listening = regexp.MustCompile(`listening on http://(\S+)`)

func (s *server) start() {
	s.process = exec.Command(filepath.Join(s.built, "wasmactord"), "serve", "--data", s.data, "--listen", "127.0.0.1:0", "--log-level", "error")
	s.process.Env, s.process.Stderr = append(os.Environ(), "WASMACTOR_ADMIN_TOKEN="+token), os.Stderr
	out, err := s.process.StdoutPipe()
	check(err)
	check(s.process.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	address := listening.FindStringSubmatch(line)
	if address == nil {
		check(fmt.Errorf("the host did not start: it printed %q", line))
	}
	s.client = &fasthttp.HostClient{Addr: address[1], MaxConns: 1024}
}

func (s *server) stop(signal syscall.Signal) {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Signal(signal) // It may have ended already.
		_ = s.process.Wait()                 // A kill is an error.
		s.process = nil
	}
}

func (s *server) deploy(names ...string) {
	for _, name := range names {
		wasm, err := os.ReadFile(filepath.Join(s.built, name+".wasm"))
		check(err)
		s.must("POST", "/v1/types", string(wasm))
	}
}

// memory returns a figure from /proc, in MB: VmRSS now, or VmHWM at its peak.
func (s *server) memory(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	check(err)
	_, rest, _ := bytes.Cut(status, []byte(field+":"))
	kib, err := strconv.ParseFloat(string(bytes.Fields(rest)[0]), 64)
	check(err)
	return kib * 1024 / 1e6
}
