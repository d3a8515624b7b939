package host

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/node/verify"
)

// Verified is what a data directory holds, and what is wrong with it.
type Verified = verify.Report

// Finding is one piece of damage.
type Finding = verify.Finding

// Verify reads all of a data directory that no host is using, and changes nothing. An error means that it could not tell
// whether that is whole. progress, which may be nil, is told of the bytes as they are read.
func Verify(ctx context.Context, dataDir string, progress func(bytes int64)) (*Verified, error) {
	return cluster.Verify(ctx, dataDir, progress)
}
