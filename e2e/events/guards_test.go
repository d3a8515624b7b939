package events

import (
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAnActorSinkThatWouldLoopOrOpenAPrivateCommandIsRefused(t *testing.T) {
	Parallel(t)
	put := func(source Object, command string) Response {
		return shared.Do(t, "PUT", "/v1/subscriptions/"+Unique("s"), ToJSON(Object{"source": source, "sink": Object{"actor": Object{"type": probe.Name, "command": command}}}))
	}
	put(Object{"type": probe.Name}, "append").Fails(400, "for ever", "filter")
	private := 0
	for name, command := range Decode[struct {
		Commands map[string]struct{ Private bool }
	}](shared.Get(t, "/v1/types/"+probe.Name)).Commands {
		if command.Private {
			private++
			put(Object{"topic": "t"}, name).FailsAs(403, "private_command")
		}
	}
	Check(t, Unless(private > 0, "the probe has no private command"))
}

func TestABatchOfTooManyLinesPublishesNothing(t *testing.T) {
	Parallel(t)
	topic := "/v1/topics/" + Unique("t")
	shared.Do(t, "POST", topic+"/batch", strings.Repeat(`{"data":1}`+"\n", 1_000_001)).Fails(413, "1000000 lines")
	shared.Get(t, topic).Has(`{"messages":0}`)
}
