//go:build unix

package yield

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
)

// Gosched in its place would leave the reader waiting until the scheduler's own look, thousands of rounds later.
func TestWhatWaitsForTheNetworkRunsOnABusyCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	defer to.Close()
	var read atomic.Int64
	go func() {
		for one := make([]byte, 1); ; read.Add(1) {
			if _, err := from.Read(one); err != nil {
				return
			}
		}
	}()
	var turns Turns
	for sent := int64(1); sent <= 20; sent++ {
		if _, err := to.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		for rounds := 0; read.Load() < sent; rounds++ {
			if turns.Every(0); rounds > 100 {
				t.Fatalf("byte %d is unread after %d yields", sent, rounds)
			}
		}
	}
}
