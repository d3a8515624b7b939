// Package wasm holds what runs a behaviour: the meter, the sandbox and the pools of instances.
package wasm
