package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// byteSize is a flag such as 1048576 or 64MiB.
type byteSize int64

// UnmarshalText is called by the parser.
func (s *byteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n == 0 || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a positive size such as 64MiB, or a number of bytes", text)
	}
	*s = byteSize(n)
	return nil
}
