package sandbox

import (
	"math"
	"time"
)

const (
	// clockTick passes at each reading of the monotonic clock, so that it is
	// never zero and a loop that waits for it ends.
	clockTick = uint64(time.Microsecond)
	// maxMonotonic keeps the clock positive for guests that read it as signed.
	maxMonotonic = math.MaxInt64
)

// WASI's clocks. The two that count CPU time read as the monotonic one.
const (
	clockRealtime = 0
	clockCount    = 4
)

// clock is the time as a guest sees it.
type clock struct {
	unixMilli int64  // The operation's.
	monotonic uint64 // Nanoseconds, for the life of the instance.
}

func (c *clock) advance(nanos uint64) { c.monotonic += min(nanos, maxMonotonic-c.monotonic) }

func (c *clock) read(id uint32) uint64 {
	if id == clockRealtime {
		return uint64(c.unixMilli) * uint64(time.Millisecond)
	}
	c.advance(clockTick)
	return c.monotonic
}

func (i *Instance) clockResGet(args []uint64) errno {
	if u32(args[0]) >= clockCount {
		return errnoInvalid
	}
	le.PutUint64(i.view(args[1], 8), clockTick)
	return errnoSuccess
}

func (i *Instance) clockTimeGet(args []uint64) errno {
	if u32(args[0]) >= clockCount {
		return errnoInvalid
	}
	le.PutUint64(i.view(args[2], 8), i.clock.read(uint32(args[0])))
	return errnoSuccess
}

// The layout of poll_oneoff's subscriptions and events.
const (
	subscriptionSize, eventSize = 48, 32
	subscriptionClock           = 0
)

// pollOneoff never waits. Descriptors are ready at once; without any, the
// monotonic clock jumps to the earliest time-out.
func (i *Instance) pollOneoff(args []uint64) errno {
	count := u32(args[2])
	if count == 0 {
		return errnoInvalid
	}
	subscriptions, events := i.view(args[0], count*subscriptionSize), i.view(args[1], count*eventSize)
	i.charge(costListEntry * int64(count))

	ready := uint32(0)
	report := func(subscription []byte, e errno) {
		userData, kind := le.Uint64(subscription), subscription[8]
		event := events[uint64(ready)*eventSize:][:eventSize]
		clear(event)
		le.PutUint64(event, userData)
		le.PutUint16(event[8:], uint16(e))
		event[10] = kind
		ready++
	}
	var earliest []byte
	var shortest uint64
	for s := subscriptions; len(s) > 0; s = s[subscriptionSize:] {
		switch {
		case s[8] == subscriptionClock:
			if wait := i.clock.timeout(s); earliest == nil || wait < shortest {
				earliest, shortest = s, wait
			}
		case le.Uint32(s[16:]) > fdStderr:
			report(s, errnoBadFile)
		default:
			report(s, errnoSuccess)
		}
	}
	if ready == 0 {
		i.clock.advance(shortest)
		report(earliest, errnoSuccess)
	}
	le.PutUint32(i.view(args[3], 4), ready)
	return errnoSuccess
}

// timeout returns how long a clock subscription waits.
func (c *clock) timeout(subscription []byte) uint64 {
	const absolute = 1
	nanos := le.Uint64(subscription[24:])
	if subscription[40]&absolute != 0 {
		nanos -= min(nanos, c.read(le.Uint32(subscription[16:])))
	}
	return nanos
}
