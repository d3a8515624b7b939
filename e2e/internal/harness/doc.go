// Package harness runs wasmactord processes for tests, and calls them over
// HTTP. It is the tests' vocabulary, so they import it with a dot.
package harness
