// Package scrape writes one host's metrics in Prometheus's text format.
//
// Each figure that can be summed over hosts comes from exactly one: a partition's from its owner, and a source's from the control journal's.
package scrape

import (
	"bytes"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// ContentType is that of [Text].
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Port is what only the HTTP server knows.
type Port struct {
	Watches            int64
	CertificateExpires time.Time // Zero without TLS.
}

// Text measures the host now. It needs no quorum, and keeps nothing between scrapes.
func Text(ctx context.Context, host service.Service, port Port) ([]byte, error) {
	p := &page{host: host, counted: host.Engine.Metrics}
	p.ofHost(port)
	p.ofRequests()
	p.ofTypes()
	p.ofPartitions()
	p.ofConsumers(ctx)

	registry := prometheus.NewRegistry()
	registry.MustRegister(p, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	families, err := registry.Gather()
	var text bytes.Buffer
	for i := 0; err == nil && i < len(families); i++ {
		_, err = expfmt.MetricFamilyToText(&text, families[i])
	}
	return text.Bytes(), err
}

// page is a [prometheus.Collector] of what has been written on it.
type page struct {
	host    service.Service
	counted *metrics.Host
	series  []prometheus.Metric
}

func (*page) Describe(chan<- *prometheus.Desc) {}

func (p *page) Collect(to chan<- prometheus.Metric) {
	for _, m := range p.series {
		to <- m
	}
}

// A family adds one series, with a value for each of its labels.
type family[V any] func(value V, labels ...string)

func describe(name, help string, labels []string) *prometheus.Desc {
	return prometheus.NewDesc("wasmactor_"+name, help, labels, nil)
}

func (p *page) counter(name, help string, labels ...string) family[uint64] {
	desc := describe(name, help, labels)
	return func(value uint64, labels ...string) {
		p.series = append(p.series, prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...))
	}
}

func (p *page) gauge(name, help string, labels ...string) family[float64] {
	desc := describe(name, help, labels)
	return func(value float64, labels ...string) {
		p.series = append(p.series, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...))
	}
}

func (p *page) flag(name, help string, labels ...string) family[bool] {
	gauge := p.gauge(name, help, labels...)
	return func(on bool, labels ...string) {
		if on {
			gauge(1, labels...)
		} else {
			gauge(0, labels...)
		}
	}
}

func (p *page) histogram(name, help string, labels ...string) family[*metrics.Histogram] {
	desc := describe(name, help, labels)
	return func(h *metrics.Histogram, labels ...string) {
		counts, sum := h.Read()
		upTo, total := map[float64]uint64{}, uint64(0)
		for i, bound := range h.Bounds() {
			total += counts[i]
			upTo[bound] = total
		}
		p.series = append(p.series, prometheus.MustNewConstHistogram(desc, total+counts[len(counts)-1], sum, upTo, labels...))
	}
}
