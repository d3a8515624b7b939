package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
)

// procNumber returns the nth field, from 0, after a label in a file of /proc.
func procNumber(file, label string, n int) float64 {
	text, err := os.ReadFile("/proc/" + file)
	check(err)
	_, rest, _ := bytes.Cut(text, []byte(label))
	fields := bytes.Fields(rest)
	if len(fields) <= n {
		check(fmt.Errorf("/proc/%s has no %q; has the host ended?", file, label))
	}
	number, err := strconv.ParseFloat(string(fields[n]), 64)
	check(err)
	return number
}

// memory returns VmRSS, now, or VmHWM, at its peak, in MB.
func (s *server) memory(field string) float64 {
	return procNumber(fmt.Sprint(s.process.Process.Pid, "/status"), field+":", 0) * 1024 / 1e6
}

// cpu returns the user and system time so far, in µs.
func (s *server) cpu() float64 {
	const user, system, tick = 11, 12, 10_000
	stat := fmt.Sprint(s.process.Process.Pid, "/stat")
	return (procNumber(stat, ")", user) + procNumber(stat, ")", system)) * tick
}

// loopbackBytes counts all that has been sent in this network namespace, with its TCP and IP headers.
func loopbackBytes() float64 { return procNumber("self/net/dev", "lo:", 0) }

// isolated refuses a shared network, where ports may be taken and others' bytes would be counted.
func isolated() error {
	if network, err := os.Readlink("/proc/self/ns/net"); err != nil || network != os.Getenv("ISOLATED_NETWORK") {
		return errors.New("-cluster runs only under bench/isolated; use `task bench:cluster:features`")
	}
	return nil
}
