package monitoring

import (
	"fmt"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe  = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe)) }

func ofType(name string, k ActorType) string {
	return fmt.Sprintf("wasmactor_%s{type=%q}", name, k.Name)
}

func turns(outcome string, k ActorType) string {
	return fmt.Sprintf("wasmactor_turns_total{outcome=%q,type=%q}", outcome, k.Name)
}

func subscribe(t *testing.T, k ActorType, sink Object) (name string) {
	t.Helper()
	name = Unique("subscription")
	k.Host.Insist(t, "PUT", "/v1/subscriptions/"+name, ToJSON(Object{"source": Object{"type": k.Name}, "sink": sink})).Is(201)
	return name
}

func ofSubscription(metric, name string) string {
	return fmt.Sprintf("wasmactor_subscription_%s{subscription=%q}", metric, name)
}
