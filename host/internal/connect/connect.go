// Package connect lists the systems outside the host that a subscription can deliver to.
package connect

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/connect/kafka"
	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/connect/postgres"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/connect/webhook"
)

var sinks = map[string]func(settings []byte) (sink.Config, error){
	"webhook": webhook.ParseSink, "kafka": kafka.ParseSink, "postgres": postgres.ParseSink, "nats": natssink.ParseSink,
}

// Parse reads the settings of a kind of sink.
func Parse(kind string, settings []byte) (sink.Config, error) {
	parse := sinks[kind]
	if parse == nil {
		return nil, fmt.Errorf("there is no sink %.100q; there are pull, actor and %q", kind, slices.Sorted(maps.Keys(sinks)))
	}
	return parse(settings)
}
