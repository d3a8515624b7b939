package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/internal/services/loopback"
)

// A wideCase runs on a fresh host at its size, and on another at ten times that.
type wideCase struct {
	name, counts string
	size         int
	run          func(h *wideHost, size int)
}

var wideCases = []wideCase{
	{"payloads", "KB", 100, widePayloads},
	{"states", "KB", 1000, wideStates},
	{"skew", "actors", 100_000, wideSkew},
	{"cold", "actors", 100_000, wideCold},
	{"types", "types", 100, wideTypes},
	{"connections", "connections", 1000, wideConnections},
	{"fan-out", "receivers", 999, wideFanOut}, // A turn may have 10,000 effects.
	{"nats", "commands", 30_000, wideNATS},
	{"websocket", "commands", 30_000, wideWebSocket},
	{"cli", "actors", 10_000, wideCLI},
}

// wideDisk is more than any case takes at its full size.
const wideDisk = 1_500_000_000

// A wideHost is a host, and what has been timed on it.
type wideHost struct {
	*server
	nats    string
	timings []wideTiming
}

// A wideTiming is the time, and the host's CPU, for one unit of some work, in µs.
type wideTiming struct {
	what      string
	took, cpu float64
}

// timed times work, which returns how many units it did.
func (h *wideHost) timed(what string, work func() (units int)) {
	began, cpu := time.Now(), h.cpu()
	units := float64(work())
	h.timings = append(h.timings, wideTiming{what, float64(time.Since(began).Microseconds()) / units, (h.cpu() - cpu) / units})
}

// wide shows whether cost grows faster than the work: the last column is 1 where it does not.
func wide(built string) {
	only := strings.FieldsFunc(*wideOnly, func(r rune) bool { return r == ',' })
	for _, name := range only {
		if !slices.ContainsFunc(wideCases, func(c wideCase) bool { return c.name == name }) {
			check(fmt.Errorf("-wide: there is no case %q; bench/README.md lists them", name))
		}
	}
	const line = "| %-11s | %-38s | %-26s | %18s | %18s | %11s | %6s |\n"
	fmt.Printf(line, "Case", "For each", "Sizes", "µs", "Host's CPU µs", "Peak MB", "Growth")
	fmt.Printf(line, "---", "---", "---", "--:", "--:", "--:", "--:")
	for _, c := range wideCases {
		if len(only) > 0 && !slices.Contains(only, c.name) {
			continue
		}
		size := scaled(c.size)
		small, smallPeak := c.at(built, size)
		large, largePeak := c.at(built, 10*size)
		for i, a := range small {
			b := large[i]
			fmt.Printf(line, c.name, a.what, fmt.Sprintf("%d, %d %s", size, 10*size, c.counts), fmt.Sprintf("%.1f, %.1f", a.took, b.took),
				fmt.Sprintf("%.1f, %.1f", a.cpu, b.cpu), fmt.Sprintf("%.0f, %.0f", smallPeak, largePeak), fmt.Sprintf("%.2f×", b.took/a.took))
		}
	}
}

func (c wideCase) at(built string, size int) (timings []wideTiming, peak float64) {
	h := wideHost{nats: loopback.FreeAddr()}
	h.server = &server{built: built, data: filepath.Join(built, "data"), flags: []string{"--nats-listen", h.nats}}
	h.needDisk(scaled(wideDisk))
	progress("%s, with %d %s", c.name, size, c.counts)
	profileLabel = fmt.Sprint("wide-", c.name, "-", size)
	h.with(func(*server) {
		c.run(&h, size)
		// The resident set counts a page once for each instance that shares it.
		peak = h.memory("VmHWM") - h.memory("VmRSS") + procNumber(fmt.Sprint(h.process.Process.Pid, "/smaps_rollup"), "Pss:", 0)*1024/1e6
	})
	return h.timings, peak
}
