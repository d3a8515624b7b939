package actor

import (
	"math/rand/v2"
	"time"

	"github.com/wasmactor/wasmactor/abi"
)

// Context is what a handler may know besides the state and the command. It is
// valid only until the handler returns.
type Context struct {
	guest   *Guest
	encoded []byte
	millis  int64
	seed    uint64
	// Few handlers need these, so they are made on demand.
	decoded *abi.Context
	random  *rand.Rand
}

func (c *Context) fields() *abi.Context {
	if c.decoded == nil {
		c.decoded = new(abi.Context)
		if len(c.encoded) > 0 {
			var err error
			if *c.decoded, err = abi.ReadContext(c.encoded); err != nil {
				panic(err)
			}
		}
	}
	return c.decoded
}

// Self returns this actor's address. Its type is the name deployed under.
func (c *Context) Self() Address { return addressOf(c.fields().Self) }

// Sender returns the actor that sent the command, or "" for a caller outside.
func (c *Context) Sender() Address { return addressOf(c.fields().Sender) }

// Parent returns the actor that spawned this one, or "".
func (c *Context) Parent() Address { return addressOf(c.fields().Parent) }

// MessageID returns the command's id, which is the same on every attempt.
// Store it in an event to answer a deferred reply later.
func (c *Context) MessageID() string { return c.fields().MessageID }

// Seq returns how many events the actor has stored.
func (c *Context) Seq() uint64 { return c.fields().Seq }

// Attempt returns how often this command has failed before.
func (c *Context) Attempt() int { return int(c.fields().Attempt) }

// Waiting reports whether a caller waits for the reply.
func (c *Context) Waiting() bool { return c.fields().Waiting }

// Now returns the time that the host stamped on this turn, in UTC, to the millisecond.
func (c *Context) Now() time.Time { return time.UnixMilli(c.millis).UTC() }

// Rand returns a generator seeded for this turn. It is not for secrets.
func (c *Context) Rand() *rand.Rand {
	if c.random == nil {
		c.random = rand.New(rand.NewPCG(c.seed, ^c.seed))
	}
	return c.random
}

// Log returns a logger whose lines reach the host's log with the actor's name.
func (c *Context) Log() Logger { return Logger{c.guest} }
