// Package erasure tests erasure and retention through the binary, on one host and on three.
package erasure
