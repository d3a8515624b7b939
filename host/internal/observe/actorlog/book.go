// Package actorlog remembers, in bounded memory, the latest lines that the host's log had about each actor.
package actorlog

import (
	"container/list"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/abi"
)

const (
	// maxLines and maxActorBytes keep one talkative actor from pushing out the others.
	maxLines      = 500
	maxActorBytes = 256 << 10
	// maxBytes bounds the book. Past it, the actors that have been silent longest are forgotten.
	maxBytes = 8 << 20
	// overhead is about what a line or an actor takes besides its text.
	overhead = 128
)

// Line is one record of the log.
type Line struct {
	Number uint64 // Later lines have higher ones.
	Time   time.Time
	Level  slog.Level
	Text   string
}

type chapter struct {
	actor abi.Address
	lines []Line
	bytes int
}

// Book is safe for concurrent use. Its zero value is empty.
type Book struct {
	mu       sync.Mutex
	chapters map[abi.Address]*list.Element
	recent   list.List // Of *chapter, the last written first.
	bytes    int
	written  uint64
}

func (b *Book) add(actor abi.Address, line Line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.chapters == nil {
		b.chapters = map[abi.Address]*list.Element{}
	}
	c := &chapter{actor: actor, bytes: len(actor.Type) + len(actor.ID) + overhead}
	if e := b.chapters[actor]; e != nil {
		c = b.remove(e)
	}
	b.written++
	line.Number = b.written
	c.lines, c.bytes = append(c.lines, line), c.bytes+len(line.Text)+overhead
	for len(c.lines) > maxLines || c.bytes > maxActorBytes && len(c.lines) > 1 {
		c.bytes -= len(c.lines[0].Text) + overhead
		c.lines[0], c.lines = Line{}, c.lines[1:]
	}
	b.chapters[actor] = b.recent.PushFront(c)
	for b.bytes += c.bytes; b.bytes > maxBytes; {
		b.remove(b.recent.Back())
	}
}

func (b *Book) remove(e *list.Element) *chapter {
	c := b.recent.Remove(e).(*chapter)
	delete(b.chapters, c.actor)
	b.bytes -= c.bytes
	return c
}

// Lines returns an actor's, newest first.
func (b *Book) Lines(actor abi.Address) (lines []Line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.chapters[actor]; e != nil {
		lines = slices.Clone(e.Value.(*chapter).lines)
	}
	slices.Reverse(lines)
	return lines
}

// Forget drops an actor's lines.
func (b *Book) Forget(actor abi.Address) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.chapters[actor]; e != nil {
		b.remove(e)
	}
}

// ForgetAll drops the lines of each actor that matches.
func (b *Book) ForgetAll(matches func(abi.Address) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for actor, e := range b.chapters {
		if matches(actor) {
			b.remove(e)
		}
	}
}
