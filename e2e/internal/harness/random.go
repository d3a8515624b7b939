package harness

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var Seed = flag.Uint64("seed", rand.Uint64(), "the seed of the tests' random choices")

func Random(t *testing.T) *rand.Rand {
	t.Helper()
	t.Logf("repeat with -seed %d", *Seed)
	return rand.New(rand.NewPCG(*Seed, 0))
}

func Fork(r *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(r.Uint64(), r.Uint64())) }
