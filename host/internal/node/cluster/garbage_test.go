package cluster

import "testing"

func TestRoomForGarbageGrowsOnlyWithLargeHeaps(t *testing.T) {
	for liveMiB, wantMiB := range map[uint64]uint64{0: 0, 32: 128, 64: 256, 128: 256, 256: 256, 512: 256, 4096: 2048} {
		if got := liveMiB * uint64(garbagePercent(headroom, liveMiB<<20)) / 100; got != wantMiB {
			t.Errorf("beside %d MiB there is room for %d, not %d", liveMiB, got, wantMiB)
		}
	}
}
