package scrape

import (
	"runtime"
	"strconv"
	"time"

	"github.com/wasmactor/wasmactor/internal/version"
)

func (p *page) ofHost(port Port) {
	p.flag("build_info", "Always 1, with the host's name and release.", "host", "version", "go_version")(true, p.host.Name(), version.Current(), runtime.Version())
	p.flag("ready", "1 if /readyz would answer 200.")(p.host.Ready())
	p.gauge("watches", "Open watches, over server-sent events and WebSocket.")(float64(port.Watches))
	expiry := p.gauge("certificate_expiry_timestamp_seconds", "When the TLS certificate in use ends, in Unix time.", "port")
	for name, ends := range map[string]time.Time{"clients": port.CertificateExpires, "cluster": p.host.CertificateExpires()} {
		if !ends.IsZero() {
			expiry(float64(ends.Unix()), name)
		}
	}

	p.histogram("commit_duration_seconds", "Time from a commit's append until it is durable.")(&p.counted.Commits)
	p.histogram("commit_size_bytes", "Size of a commit's entries, before compression.")(&p.counted.CommitSizes)

	disk, used := p.host.DiskUsage(), p.gauge("disk_used_bytes", "Size of the files in a folder of the data directory.", "folder")
	used(float64(disk.Journal), "journal")
	used(float64(disk.State), "state")
	p.flag("disk_full", "1 while commands are refused for want of space or inodes.")(p.host.DiskFull())
	if disk.Size > 0 {
		p.gauge("disk_size_bytes", "Size of the file system that holds the data directory.")(float64(disk.Size))
		p.gauge("disk_free_bytes", "Room left on the file system that holds the data directory.")(float64(disk.Free))
	}
}

func (p *page) ofRequests() {
	requests := p.counter("http_requests_total", "HTTP requests answered.", "method", "route", "status")
	latency := p.histogram("http_request_duration_seconds", "Time from a request's headers until its answer is ready.", "method", "route")
	for name, route := range p.counted.Routes.All() {
		for status := range route.Statuses {
			if n := route.Statuses[status].Load(); n > 0 {
				requests(n, name.Method, name.Pattern, strconv.Itoa(status))
			}
		}
		latency(&route.Latency, name.Method, name.Pattern)
	}
}
