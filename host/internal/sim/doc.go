// Package sim tests the partition's promises by simulation. It holds only tests.
//
// One seed decides everything: what callers send, what behaviours do, the order
// in which jobs run and finish, how the clocks move, when partitions split and
// what breaks. The partitions, the runner, the intake, the state and the record
// chain are the real ones; package inmem stands in for JetStream, Pebble and
// Wasm, and the simulation itself for the couriers and the network.
//
// An oracle reads each commit as it lands in any log, into a plain model that
// shares no logic with the partition or the state. Every entry must be one that
// the promises allow, and all that a caller is told must be in that model already.
//
// There are three kinds of run, on the same hosts and under the same faults. One is
// about mail, and one about erasure. The third is about feeds: publishers, sources,
// consumers, sinks, retention, fetches and indexes, turned on at a random moment.
//
//	go test ./host/internal/sim                          # the quick run
//	go test ./host/internal/sim -run OfFeeds -seed 7 -v  # one seed, with its trace; or OfMail
//	task sim                                             # a long run on new seeds
//	task sim:plants                                      # shows that it catches planted bugs
package sim
