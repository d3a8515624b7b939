// Package abi is the contract between the host and a behaviour's Wasm module.
//
// The host writes operations into the guest's memory and calls it once for all
// of them; the guest hands back one result for each. docs/abi.md is the
// specification. Guests compile this package too, so it imports almost nothing.
package abi

// Version is the ABI version that this package speaks.
const Version = 1

// What a module exports.
const (
	// MarkerPrefix, followed by the version, names an empty exported function.
	MarkerPrefix = "wasmactor_abi_"
	// ExportMarker is this version's marker.
	ExportMarker = MarkerPrefix + "1"
	// ExportBuffer is (size i32) -> address i32: room for the next operations.
	ExportBuffer = "wasmactor_buffer"
	// ExportRun is (size i32): carry out the operations in that room, in order.
	ExportRun = "wasmactor_run"
	// ExportInitialize is optional, and called once before all else.
	ExportInitialize = "_initialize"
	// ExportMemory is the guest's linear memory.
	ExportMemory = "memory"
)

// What a module may import, besides WASI preview 1.
const (
	// ImportModule is the module name of the host's functions.
	ImportModule = "wasmactor"
	// ImportResult is (address i32, size i32): the current operation's result.
	// The host copies it and starts the next operation's fuel, clock and seed.
	ImportResult = "result"
	// ImportLog is (level i32, address i32, size i32): one log line.
	ImportLog = "log"
)

// LogLevel is the first argument of [ImportLog].
type LogLevel uint32

// The log levels.
const (
	LogDebug LogLevel = iota
	LogInfo
	LogWarn
	LogError
)

// Address names an actor. The zero value is nobody.
type Address struct {
	Type, ID string
}

// String returns "type/id".
func (a Address) String() string { return a.Type + "/" + a.ID }

// IsZero reports whether a names nobody.
func (a Address) IsZero() bool { return a.Type == "" && a.ID == "" }
