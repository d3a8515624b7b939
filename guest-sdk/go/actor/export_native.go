//go:build !wasip1

package actor

// Export makes b the behaviour of this Wasm module. Call it once, from an init
// function, since main never runs. In a native build it does nothing.
func Export(*Behaviour) {}
