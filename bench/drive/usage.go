package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	clockTick    = 10 * time.Millisecond // the unit of CPU time in /proc
	samplePeriod = 500 * time.Millisecond
)

type usage struct {
	cpu time.Duration // user and system
	rss int64         // bytes
}

// watchUsage waits until the given time. It returns the CPU that the process
// trees used meanwhile and the highest summed RSS it sampled.
func watchUsage(roots []int, until time.Time) (usage, error) {
	first, err := readUsage(roots)
	last, peak := first, first.rss
	for err == nil && time.Now().Before(until) {
		time.Sleep(min(samplePeriod, time.Until(until)))
		last, err = readUsage(roots)
		peak = max(peak, last.rss)
	}
	if err != nil {
		return usage{}, err
	}
	return usage{cpu: last.cpu - first.cpu, rss: peak}, nil
}

// readUsage sums over roots and their descendants, counting each once and
// leaving out the driver itself. CPU includes children that have been reaped.
func readUsage(roots []int) (usage, error) {
	var sum usage
	if len(roots) == 0 {
		return sum, nil
	}
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return sum, err
	}
	procs := map[int]usage{}
	children := map[int][]int{}
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		if parent, u, ok := readStat(e.Name()); ok {
			procs[pid] = u
			children[parent] = append(children[parent], pid)
		}
	}
	for _, pid := range roots {
		if _, ok := procs[pid]; !ok {
			return sum, fmt.Errorf("no process with pid %d", pid)
		}
	}
	delete(procs, os.Getpid())
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		if u, ok := procs[pid]; ok {
			delete(procs, pid)
			sum.cpu += u.cpu
			sum.rss += u.rss
			queue = append(queue, children[pid]...)
		}
	}
	return sum, nil
}

func readStat(pid string) (parent int, u usage, ok bool) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0, u, false
	}
	// Field 2, the command name, is in parentheses and may hold spaces.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 22 {
		return 0, u, false
	}
	field := func(n int) int64 { // numbered as in proc(5)
		v, _ := strconv.ParseInt(string(fields[n-3]), 10, 64)
		return v
	}
	u.cpu = time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick
	u.rss = field(24) * int64(os.Getpagesize())
	return int(field(4)), u, true
}

// ownCPU returns the CPU time the driver has used so far.
func ownCPU() time.Duration {
	var ru syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &ru) // fails only on bad arguments
	return time.Duration(ru.Utime.Nano() + ru.Stime.Nano())
}
