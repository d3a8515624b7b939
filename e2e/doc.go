// Package e2e tests wasmactord from outside: the real binary, real signals and
// HTTP. It imports nothing from the host.
//
// Tests that leave their host running share one. They wait by polling, and
// assert that nothing is early but never that anything is fast. A test that
// draws at random logs its seed; -seed repeats the draws. The tests of fsync
// need strace, and are skipped without it. E2E_BINARY names a wasmactord to test,
// instead of building one.
//
// A test of a language is skipped if its tools are missing, and so is Python's,
// whose engine takes minutes to build. E2E_LANGUAGES=all, or a list such as
// go,python, runs exactly those.
package e2e
