package actor

import "runtime/debug"

const (
	// gcPercent lets the heap reach 8 MB before the first collection, and then
	// three times what is live: marking is slow in Wasm, and a turn pays for it.
	gcPercent = 200
	// softMemoryLimit makes the collector work harder near the host's default
	// limit of 256 MiB, so that garbage alone does not end the instance.
	softMemoryLimit = 224 << 20
)

func init() {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
}
