package pipeline

import (
	"fmt"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestOneHostKafkaAndPostgreSQLAreEachKilledUnderLoad(t *testing.T) {
	needKafka(t)
	host := StartHost(t, order, stock)
	r := newRig(t, host)
	r.after("a crash of the host", func() { host.Crash(t) })
	r.after("an outage of PostgreSQL", r.losePostgres)
	r.after("an outage of Kafka", r.loseKafka)
	r.after("a restart of the host", func() {
		host.Terminate(t)
		host.Start(t)
	})
	r.after("a crash of all three at once", func() {
		host.Kill(t)
		r.broker.Kill()
		r.database.Kill()
		host.Start(t)
		Check(t, r.database.Restart(t.Context()))
		Check(t, r.broker.Restart(t.Context()))
	})
	r.verify()
}

func TestAClusterKafkaAndPostgreSQLAreEachKilledUnderLoad(t *testing.T) {
	needKafka(t)
	hosts := NewCluster(t)
	for _, h := range hosts {
		h.Env = append(h.Env, "WASMACTOR_CHECKPOINT_AFTER=500000")
	}
	r := newRig(t, hosts.Start(t, order, stock)...)
	r.after("a split", func() { r.live().Split(t, 3) })
	var victim *Host
	r.after("the loss of an owner during a split", func() {
		p := r.live().Partitions(t, 4)[0]
		victim = hosts.Owner(p)
		r.live().Insist(t, "POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", p.ID), "").Is(202)
		victim.Kill(t)
		r.live().Partitions(t, 5)
	})
	r.after("the loss of a second host, and their return", func() {
		second := r.live()
		group := groupOf(t, second, "/v1/sources/payments")
		second.Kill(t)
		awaitEmptyGroup(t, r.broker, group) // The last host can store nothing, so it must not hold partitions.
		victim.Start(t)
		second.Start(t)
	})
	r.after("an outage of PostgreSQL", r.losePostgres)
	r.after("an outage of Kafka", r.loseKafka)
	r.verify()
}

// losePostgres shows that one sink's outage holds up no other.
func (r *rig) losePostgres() {
	r.database.Kill()
	r.awaitFailure("/v1/subscriptions/orders-table")
	r.awaitMore("Kafka, while PostgreSQL is down", r.inKafka.shipped)
	Check(r.t, r.database.Restart(r.t.Context()))
}

func (r *rig) loseKafka() {
	r.broker.Kill()
	r.awaitFailure("/v1/sources/payments")
	Check(r.t, r.broker.Restart(r.t.Context()))
}

func (r *rig) awaitFailure(path string) {
	r.t.Helper()
	reaches(r.t, r.live(), path, `{"status":"failing"}`)
}
