// Package rules holds what a host decides: values in, values out. Nothing below it
// has a clock, a goroutine or I/O, so the simulation and authors' tests run the same code.
package rules
