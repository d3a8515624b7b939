// Package cluster tests clusters of real wasmactord processes from outside.
//
// Most tests run their hosts on loopback. The tests of faults give each host a
// network namespace, and are skipped where there can be none. By default each
// fault happens once; with -for they are drawn at random for that long:
//
//	go test ./e2e/cluster -run Faults -v -timeout 0 -for 30m
//
// The soak keeps one cluster under faults with every feature in use, and fails
// if a host grows. By default it is one short round, without Kafka, PostgreSQL
// and the other guest languages:
//
//	go test ./e2e/cluster -run Soak -v -timeout 0 -for 1h
//
// A test that fails prints its timeline, each host's view of the cluster and
// the end of each log. It keeps a folder with the whole logs, which end in the
// hosts' goroutines, and with the data directories and the recorded histories.
// -seed repeats the draws, though not the timing. E2E_BINARY names a wasmactord
// to test, instead of building one.
package cluster
