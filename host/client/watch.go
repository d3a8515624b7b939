package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"
)

const (
	// maxSilence is three of the host's heartbeats.
	maxSilence = 45 * time.Second
	// maxEventLine is well above the largest entry.
	maxEventLine = 16 << 20
)

// Watching says what to watch.
type Watching struct {
	Feed
	Key string // One actor's id, or one key of the topic. Empty means all.
	// After is a [Frame]'s position, "start" or "now". Empty means an actor's first event, and otherwise now.
	After string
	// Lost, if set, is told why the stream broke, once for each time that it had worked.
	Lost func(error)
	// Silence is how long a host may send nothing before it is taken for frozen. The default is 45 s; an idle one speaks every 15 s.
	Silence time.Duration
}

// Frame is an entry, and the position that resumes after it.
type Frame struct {
	Position string `json:"position"`
	Entry    Entry  `json:"entry"`
}

func (w Watching) request() request {
	r := request{method: http.MethodGet, query: params("after", w.After)}
	switch {
	case w.Topic != "":
		r.path, r.query = apiPath("topics", w.Topic, "watch"), params("after", w.After, "key", w.Key)
	case w.Key != "":
		r.path = Address{w.Type, w.Key}.path("watch")
	default:
		r.path = apiPath("types", w.Type, "watch")
	}
	return r
}

// Watch yields entries as they commit. Once it has connected it reconnects by itself, to any host,
// with no gap or repeat, until ctx ends or a host refuses for good. It ends after an error.
func (c *Client) Watch(ctx context.Context, w Watching) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		watch := watch{client: c, Watching: w, yield: yield}
		if err := watch.run(ctx); err != nil {
			yield(Frame{}, err)
		}
	}
}

// watch is a [Watching] whose After follows what has been yielded.
type watch struct {
	Watching
	client *Client
	yield  func(Frame, error) bool
}

func (w *watch) run(ctx context.Context) error {
	c := w.client
	tries, deadline := c.newTries(), time.Now().Add(c.config.Timeout)
	for began := false; ; {
		start, host := time.Now(), tries.next()
		connected, err := w.connect(ctx, c.config.Servers[host])
		if err == nil {
			return nil
		}
		p := problemOf(err, false, connected)
		if c.retries {
			err = p
		}
		if connected && time.Since(start) > mostPause { // A host that is shutting down ends each stream at once.
			tries = c.newTries()
		}
		pause, again := tries.failed(host, p)
		if connected && p.Status == http.StatusUnauthorized && c.config.TokenFunc != nil {
			pause, again = leastPause, true // The token has expired, and there may be a new one.
		}
		if began = began || connected; ctx.Err() != nil || !again || !began && time.Until(deadline) <= pause {
			return err
		}
		if connected && w.Lost != nil {
			w.Lost(err)
		}
		sleep(ctx, pause)
	}
}

// connect reads one stream. Its error is nil only if the caller wants no more.
func (w *watch) connect(ctx context.Context, server string) (connected bool, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := cmp.Or(w.Silence, maxSilence)
	silence := time.AfterFunc(cmp.Or(w.client.config.TryTimeout, patience), func() { cancel(errors.New("the host has gone silent")) })
	defer silence.Stop()
	endless := *w.client.HTTP
	endless.Timeout = 0
	resp, err := w.client.exchange(ctx, &endless, server, w.request())
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	if kind := resp.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/event-stream") {
		return false, unexpected(resp.StatusCode, "%.100q, which is not a stream of events", kind)
	}
	return true, w.read(patientReader{resp.Body, silence, patience})
}

// patientReader runs a timer only while it waits, so that a slow caller does not pass for a silent host.
type patientReader struct {
	io.Reader
	silence  *time.Timer
	patience time.Duration
}

func (r patientReader) Read(p []byte) (int, error) {
	r.silence.Reset(r.patience)
	defer r.silence.Stop()
	return r.Reader.Read(p)
}

// read parses Server-Sent Events. Only a blank line makes one count, so one cut short is sent again.
func (w *watch) read(stream io.Reader) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEventLine)
	var data []byte
	for position, failed := w.After, false; lines.Scan(); {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(": "))
		switch string(field) {
		case "id":
			position = string(value)
		case "event":
			failed = string(value) == "problem"
		case "data":
			data = append(data[:0], value...)
		}
		if len(lines.Bytes()) > 0 {
			continue
		}
		if failed {
			return parseProblem(http.StatusOK, data)
		}
		if w.After = position; len(data) == 0 {
			continue
		}
		frame := Frame{position, Entry{Type: w.Type, Key: w.Key}} // An actor's own events do not name it.
		if json.Unmarshal(data, &frame.Entry) != nil {
			return unexpected(http.StatusOK, "%.200q, which is not an entry", data)
		}
		if data = data[:0]; !w.yield(frame, nil) {
			return nil
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return unexpected(http.StatusOK, "a line of over %d MiB", maxEventLine>>20)
	} else if err != nil {
		return err
	}
	return errors.New("the host ended the stream")
}
