package pool

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime/debug"
	"strings"
)

// assumedMemory stands for the machine's where the system is not Linux.
const assumedMemory = 8 << 30

// hostMemory is the most that this process is meant to use. An operator can lower it with GOMEMLIMIT.
func hostMemory() int64 { return min(systemMemory(os.DirFS("/")), debug.SetMemoryLimit(-1)) }

// systemMemory is the least of the machine's memory and the limits of the process's control groups.
func systemMemory(root fs.FS) int64 {
	read := func(file string) string {
		text, _ := fs.ReadFile(root, file) // What is missing sets no limit.
		return string(text)
	}
	var least int64
	if _, err := fmt.Sscanf(read("proc/meminfo"), "MemTotal: %d kB", &least); err != nil {
		return assumedMemory
	}
	least <<= 10
	limits := []string{"memory.max", "memory/memory.limit_in_bytes"} // A container's, in either version.
	for line := range strings.Lines(read("proc/self/cgroup")) {
		if group, ok := strings.CutPrefix(strings.TrimSpace(line), "0::/"); ok {
			for ; group != "" && group != "." && group != "/"; group = path.Dir(group) {
				limits = append(limits, group+"/memory.max")
			}
		}
	}
	for _, file := range limits {
		var limit int64
		if _, err := fmt.Sscan(read("sys/fs/cgroup/"+file), &limit); err == nil {
			least = min(least, limit)
		}
	}
	return least
}
