package host

import (
	"crypto/tls"
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/connect/otlp"
	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

// Tracing says where spans go, by OTLP over HTTP. Only URL is required.
type Tracing struct {
	// URL is the whole address, such as http://127.0.0.1:4318/v1/traces.
	URL     string
	Headers map[string]string
	// TLS is for an https URL. By default the system's authorities are trusted.
	TLS  *tls.Config
	Gzip bool
	// Timeout bounds one request. The default is 10 seconds.
	Timeout time.Duration
	// Resource adds to or replaces the attributes that describe the host, such as service.name.
	Resource map[string]string
	// Sample is the share, from 0 to 1, of the requests with no traceparent that begin a trace.
	Sample float64
}

// start gives a node its tracer, unless t is nil.
func (t *Tracing) start(node *cluster.Config) (*otlp.Exporter, error) {
	if t == nil {
		return nil, nil
	}
	if !(t.Sample >= 0 && t.Sample <= 1) {
		return nil, fmt.Errorf("the share of requests to trace is %v, and must be from 0 to 1, such as 0.01", t.Sample)
	}
	resource := map[string]string{"service.name": "wasmactor"}
	if node.Name != "" {
		resource["service.instance.id"] = node.Name
	}
	maps.Copy(resource, t.Resource)
	spans, err := otlp.Start(otlp.Config{
		URL: t.URL, Headers: t.Headers, TLS: t.TLS, Gzip: t.Gzip, Timeout: t.Timeout, Resource: resource, Logger: node.Logger,
	})
	if err == nil {
		node.Tracer = &trace.Tracer{Sample: t.Sample, Now: func() int64 { return time.Now().UnixNano() }, Random: rand.Uint64, Export: spans.Export}
	}
	return spans, err
}
