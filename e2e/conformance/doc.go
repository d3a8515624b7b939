// Package conformance holds each SDK's probe to the same rules, on a real host.
// To check another, run
//
//	go test ./e2e/conformance -probe DIR|FILE.wasm
//
// guest-sdk/conformance/README.md says what a probe must do.
package conformance
