package sinks

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestASinkThatHasSetItsLastEntryAsideIsRunning(t *testing.T) {
	Parallel(t)
	r := newReceiver(t)
	r.answers(http.StatusUnprocessableEntity, "poison")
	s := subscribe(t, shared, "webhook", r.settings())
	s.publish("bad", "poison")
	s.setsAside("bad", fmt.Sprint(http.StatusUnprocessableEntity))
	s.catchesUp()
}
