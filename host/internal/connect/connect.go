// Package connect lists the systems outside the host that a subscription can deliver to.
package connect

import (
	"github.com/wasmactor/wasmactor/host/internal/connect/kafka"
	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/connect/postgres"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/connect/webhook"
)

// Sinks has the reader of each kind's settings.
var Sinks = map[string]func(settings []byte) (sink.Config, error){
	"webhook": webhook.ParseSink, "kafka": kafka.ParseSink, "postgres": postgres.ParseSink, "nats": natssink.ParseSink,
}
