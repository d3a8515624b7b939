// Package e2e tests wasmactord from outside: the real binary, real signals and
// HTTP. It imports nothing from the host.
//
// Tests that leave their host running share one. They wait by polling, and
// assert that nothing is early but never that anything is fast. A test that
// draws at random logs its seed; -seed repeats the draws. The tests of fsync
// need strace, and are skipped without it. E2E_BINARY names a wasmactord to test,
// instead of building one.
package e2e
