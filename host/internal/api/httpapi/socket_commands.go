package httpapi

import (
	"bytes"
	"context"
	"io"
	"iter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/machine"
)

const (
	// maxMessage leaves room around the largest command.
	maxMessage = catalog.MaxBody + largeBody
	// A socket is not read while this many of its commands, or groupBytes of large ones, are unanswered.
	maxUnanswered = 256
)

// socketCommand is a message from the client: a command, or why it is none.
type socketCommand struct {
	ref     jsontext.Value // The client's own name for it, which its answer repeats.
	command *intake.Command
	problem *problem.Problem
	size    int64 // If it is large, its share of server.buffered.
}

// listen reads commands while earlier ones run, so that they commit together.
func (s *socket) listen() {
	first, err := s.read() // Most sockets only watch, and need no queue.
	if err != nil {
		return
	}
	queue, room := make(chan *socketCommand, maxUnanswered), semaphore.NewWeighted(groupBytes)
	defer close(queue)
	go s.answer(queue, room)
	for c := first; err == nil; c, err = s.read() {
		_ = room.Acquire(context.Background(), c.size) // Room always comes, since answer takes all.
		queue <- c
	}
}

func (s *socket) read() (*socketCommand, error) {
	_, message, err := s.conn.NextReader()
	if err != nil {
		return nil, err
	}
	// Only a message that has begun is under a time limit. A failure to set it shows in the reading.
	_ = s.conn.SetReadDeadline(time.Now().Add(ioTimeout))
	defer func() { _ = s.conn.SetReadDeadline(time.Time{}) }()
	text, err := io.ReadAll(io.LimitReader(message, largeBody))
	if err != nil {
		return nil, err
	} else if len(text) < largeBody {
		return parseMessage(text), nil
	}
	defer s.buffered.Add(-maxMessage)
	if s.buffered.Add(maxMessage) > machine.Scale[int64](maxBuffered) {
		// It cannot be refused alone: nobody knows its actor, whose later commands must not pass it.
		p := problem.New(problem.Overloaded, "overloaded", "the host is receiving too many large bodies; reconnect shortly, and send what is unanswered again")
		s.end(p)
		return nil, p
	}
	if text, err = io.ReadAll(io.MultiReader(bytes.NewReader(text), message)); err != nil {
		return nil, err
	}
	c := parseMessage(text)
	c.size = int64(len(text))
	s.buffered.Add(c.size)
	return c, nil
}

func parseMessage(text []byte) *socketCommand {
	c := &socketCommand{problem: schema.NotUTF8(text)}
	if c.problem != nil {
		return c
	}
	var message struct {
		Ref  jsontext.Value `json:"ref"`
		Line jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(intake.TrimJSON(text), &message, asWritten); err != nil {
		return &socketCommand{problem: malformedLine(err)}
	}
	c.ref = message.Ref
	c.command, c.problem = parseLine(intake.Body(message.Line))
	return c
}

// answer sends whatever has come as one group. Commands that came before their client left are still sent.
func (s *socket) answer(queue chan *socketCommand, room *semaphore.Weighted) {
	var batch *service.Batch
	var behind int // The commands that were waiting when the last group was answered.
	for first := range queue {
		if batch == nil {
			batch, behind = s.service.NewBatch(s.caller, engine.DefaultTimeout), 1+len(queue)
		}
		group, size := []*socketCommand{first}, first.size
		for range behind - 1 {
			c := <-queue
			group, size = append(group, c), size+c.size
		}
		s.answering <- struct{}{}
		revoked := s.service.Holds(s.requests, s.caller)
		answers := s.sendGroup(batch, group, revoked)
		// A refusal holds only for the commands that wait behind it, or a busy socket could never send one again.
		if behind = len(queue); behind == 0 || !batch.Narrow() {
			batch = nil
		}
		for answer := range answers {
			if s.write(answer) != nil {
				s.conn.Close()
				break
			}
		}
		<-s.answering
		s.buffered.Add(-size)
		room.Release(size)
		if revoked != nil {
			s.end(revoked)
			time.AfterFunc(farewell, func() { s.conn.Close() })
		}
	}
}

// sendGroup returns the messages that answer a group, or refuse all of it. A host that is shutting down sends and answers nothing.
func (s *socket) sendGroup(batch *service.Batch, group []*socketCommand, refusal *problem.Problem) iter.Seq[[]byte] {
	if s.streams.ctx.Err() != nil {
		return func(func([]byte) bool) {}
	}
	commands := make([]*intake.Command, len(group))
	for i, c := range group {
		if refusal != nil {
			c.command, c.problem = nil, refusal
		}
		commands[i] = c.command
	}
	answers := batch.Send(s.requests, commands)
	return func(yield func([]byte) bool) { // Each is made as it is written, so that large replies are never all held.
		for i, c := range group {
			batch.Claim(s.requests, answers[i:])
			answer := answers[i]
			if answers[i] = (engine.Answer{}); c.command == nil {
				answer.Problem = c.problem
			}
			message := []byte("{")
			if c.ref != nil {
				message = append(appendLine(append(message, `"ref":`...), c.ref), ',')
			}
			if !yield(appendLine(message, appendAnswer(nil, &answer, c.command)[1:])) {
				return
			}
		}
	}
}
