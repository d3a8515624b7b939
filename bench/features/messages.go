package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

const (
	// pairsPerPartition is how many actors of a partition send, and how many receive.
	pairsPerPartition = 4
	// A sender waits for its receiver after each window, so that no backlog counts as delivered.
	messagesPerSend, sendsPerWindow = 100, 10
)

// messageCosts compares messages between partitions, which are on different hosts, with those inside one.
func messageCosts(c cluster) {
	actors := c[0].actorsByPartition(2 * pairsPerPartition)
	stream := func(distance int) func() float64 {
		return func() float64 {
			var messages atomic.Int64
			together(len(actors)*pairsPerPartition, func(pair int) error {
				p, i := pair/pairsPerPartition, pair%pairsPerPartition
				messages.Add(c[pair%len(c)].stream(actors[p][i], actors[(p+distance)%len(actors)][pairsPerPartition+i]))
				return nil
			})
			return float64(messages.Load())
		}
	}
	inside, between := costs{hosts: c}, costs{hosts: c}
	for range *repeats {
		inside.measure(stream(0))
		between.measure(stream(1))
	}
	inside.report("messages between actors of one partition")
	between.report("messages between actors of different partitions")
}

// actorsByPartition finds n probes in each partition, by seeing whose count of actors a new one raises.
func (s *server) actorsByPartition(n int) [][]string {
	view := s.view()
	found := map[int][]string{}
	for i := 0; slices.ContainsFunc(view.Partitions, func(p client.Partition) bool { return len(found[p.ID]) < n }); i++ {
		id := fmt.Sprint("m", i)
		s.must("POST", "/v1/actors/probe/"+id+"/append", `{"value":1}`)
		view = s.awaitView("probe/"+id+" to be counted", func(now client.Cluster) bool {
			for _, p := range now.Partitions {
				if p.Actors > int64(len(found[p.ID])) { // The cluster has no other actors.
					found[p.ID] = append(found[p.ID], id)
					return true
				}
			}
			return false
		})
	}
	return slices.Collect(maps.Values(found))
}

// stream has one probe tell another for costRun, and returns how many messages were handled.
func (s *server) stream(from, to string) (messages int64) {
	tell := func(command, body string) string {
		return fmt.Sprintf(`{"type":"probe","id":%q,"command":%q,"body":%s}`, to, command, body)
	}
	filler := strings.Repeat(tell("relay", `{"to":"","hops":0}`)+",", messagesPerSend-1)
	// Only the last of each send stores an event, and order says that the rest came first.
	send := `{"to":[` + filler + tell("append", `{"value":1}`) + `]}`
	seq := func() int {
		var state struct{ Seq int }
		s.get("/v1/actors/probe/"+to, &state)
		return state.Seq
	}
	for began, want := time.Now(), seq(); time.Since(began) < costRun; messages += messagesPerSend * sendsPerWindow {
		for range sendsPerWindow {
			s.must("POST", "/v1/actors/probe/"+from+"/send", send)
		}
		want += sendsPerWindow
		await("the messages for probe/"+to, func() bool { return seq() == want })
	}
	return messages
}
