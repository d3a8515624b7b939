// Package project takes a new project in each language from `wasmactord new` to
// `dev`, outside the checkout, as its author would.
package project
