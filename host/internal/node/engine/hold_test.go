package engine

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALeaseEndsByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l leases
		expect := func(want uint64) {
			t.Helper()
			if seq, found := l.lowest(); found != (want != 0) || found && seq != want {
				t.Fatalf("got %d, %t; want %d", seq, found, want)
			}
		}
		l.set("ended", 3, time.Hour)
		l.set("dead", 5, time.Second)
		l.set("renewed", 7, time.Second)
		expect(3)
		l.set("ended", 3, 0)
		expect(5)
		l.set("renewed", 7, 2*time.Second)
		time.Sleep(time.Second)
		expect(7)
		time.Sleep(time.Second)
		expect(0)
	})
}
