//go:build !linux

package metrics

import "runtime/metrics"

// Memory is the bytes that the Go runtime holds. It leaves out the guests' where those are mapped apart.
func Memory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
