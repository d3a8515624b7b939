package sandbox

import "math/rand/v2"

// costSeed is for keying the generator, which most operations never need.
const costSeed = 2000

// random is a stream that depends only on the operation's seed. Events are
// folded with it on replay, so the algorithm must never change.
type random struct {
	seed   uint64
	seeded bool
	stream rand.ChaCha8
}

func (i *Instance) randomGet(args []uint64) errno {
	r, out := &i.random, i.view(args[0], u32(args[1]))
	i.charge(costRandomByte * int64(len(out)))
	if !r.seeded {
		i.charge(costSeed)
		var key [32]byte
		le.PutUint64(key[:], r.seed)
		r.stream.Seed(key)
		r.seeded = true
	}
	_, _ = r.stream.Read(out) // It never fails.
	return errnoSuccess
}
