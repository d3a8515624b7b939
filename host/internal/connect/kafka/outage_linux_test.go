package kafka

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
)

func TestAWriteThatIsAnsweredLateIsNotRepeated(t *testing.T) {
	topic := newTopic(t, 4, nil)
	s := open(t, topic, "data")
	check(t, s.Deliver(t.Context(), events(0, 100)))

	check(t, syscall.Kill(broker.Pid(), syscall.SIGSTOP))
	err := s.Deliver(t.Context(), events(100, 200))
	check(t, syscall.Kill(broker.Pid(), syscall.SIGCONT))
	fails(t, err, "cannot reach Kafka", "no answer")

	eventually(t, func() error { return s.Deliver(t.Context(), events(100, 200)) })
	check(t, s.Deliver(t.Context(), events(200, 300)))
	holds(t, topic, events(0, 300))
}

// One restart, which is slow, serves both a sink and a source.
func TestABrokerThatCrashesAndLosesItsTail(t *testing.T) {
	in, out := newTopic(t, 1, nil), newTopic(t, 4, nil)
	s, source := open(t, out, "data"), sourceOf(t, in, "")
	check(t, s.Deliver(t.Context(), events(0, 100)))
	log := filepath.Join(brokerDir, "data", in+"-0", "00000000000000000000.log")
	produce(t, in, "kept")
	synced, err := os.Stat(log)
	check(t, err)
	produce(t, in, "lost", "too")
	c := consume(t, source, nil)
	c.expect("kept", "lost", "too")

	broker.Kill()
	check(t, os.Truncate(log, synced.Size())) // As a power cut would.
	err = s.Deliver(t.Context(), events(100, 200))
	_, unknownLag := source.Progress(t.Context(), nil)
	check(t, broker.Restart(t.Context()))
	fails(t, unknownLag, "connection refused")
	if fails(t, err, "cannot reach Kafka at "+broker.Addr, "connection refused"); errors.As(err, new(sink.Refusal)) {
		t.Fatal("an outage must not make dead letters")
	}

	eventually(t, func() error { return s.Deliver(t.Context(), events(100, 200)) })
	holds(t, out, events(0, 200))
	produce(t, in, "at", "old", "offsets")
	c.expect("kept", "lost", "too", "at", "old", "offsets")
}
