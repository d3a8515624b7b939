package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// maxCached bounds the text of the schemas that a decoder keeps. Each counts for at least leastCached.
	maxCached, leastCached = 4 * maxSchema, 4 << 10
	// A schema that is missing or unusable is asked for again after recheck, and so is a registry that is down.
	recheckMisfit, recheckOutage = 10 * time.Second, 100 * time.Millisecond
	// A registry's servers learn of a new schema one by one, so an id that one lacks is asked for again during catchUp.
	catchUp = 3 * time.Second
)

// Decoder reads records by their schemas' ids.
type Decoder struct {
	client *client

	mu     sync.Mutex // Held while a record is decoded, which also bounds the memory for that.
	known  map[int]lookup
	cached int
	doubts *rate.Limiter // Keeps a topic full of wrong ids from waiting for each.
}

// lookup is a format, which an id has for ever, or else an error for a while.
type lookup struct {
	format format
	err    error
	until  time.Time
}

// Decoder asks the registry nothing until it meets an id.
func (c *Config) Decoder() (*Decoder, error) {
	client, err := c.client()
	return &Decoder{client: client, known: map[int]lookup{}, doubts: rate.NewLimiter(rate.Every(time.Minute), 3)}, err
}

// Decode returns a record as JSON.
func (d *Decoder) Decode(ctx context.Context, record []byte) ([]byte, error) {
	value, err := d.value(ctx, record)
	if err != nil {
		return nil, err
	}
	return printJSON(value)
}

// DecodeKey returns the text of a string or an integer, which may be a record's only field.
func (d *Decoder) DecodeKey(ctx context.Context, record []byte) (string, error) {
	value, err := d.value(ctx, record)
	if err != nil {
		return "", err
	}
	if fields, ok := value.(map[string]any); ok && len(fields) == 1 {
		for _, value = range fields {
			break
		}
	}
	switch value.(type) {
	case string, json.Number, int32, int64, uint32, uint64:
		return fmt.Sprint(value), nil
	}
	return "", misfit("an actor's id must be a string, a number, or a record with one such field")
}

func (d *Decoder) value(ctx context.Context, record []byte) (any, error) {
	id, payload, err := header.DecodeID(record)
	if err != nil {
		return nil, misfit("it does not start with a zero byte and a schema's id, as the Confluent wire format does")
	} else if len(payload) > catalog.MaxBody {
		return nil, errTooLarge
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	found, ok := d.known[id]
	if !ok || found.err != nil && time.Now().After(found.until) {
		found = d.fetch(ctx, id)
	}
	if found.err != nil {
		return nil, found.err
	}
	value, err := found.format.decode(payload)
	if err != nil {
		return nil, misfit("by schema %d: %w", id, err)
	}
	return value, nil
}

func (d *Decoder) ask(ctx context.Context, id int) (found lookup, size int) {
	if s, err := d.client.api.SchemaByID(ctx, id); err != nil {
		found.err = d.client.explain(err, fmt.Sprint("schema ", id))
	} else if found.format, size, err = d.client.compile(ctx, s); err != nil {
		found.err = fmt.Errorf("schema %d: %w", id, err)
	}
	return found, size
}

// askPatiently believes that a schema is missing only once the registry has had time to learn of it.
func (d *Decoder) askPatiently(ctx context.Context, id int) (lookup, int) {
	found, size := d.ask(ctx, id)
	if errors.Is(d.known[id].err, errNotRegistered) || d.doubts.Tokens() < 1 {
		return found, size
	}
	for end := time.Now().Add(catchUp); errors.Is(found.err, errNotRegistered); found, size = d.ask(ctx, id) {
		if time.Now().After(end) {
			d.doubts.Allow()
			break
		}
		nudge.Sleep(ctx, recheckOutage, nil) // Once ctx has ended, the asking says so.
	}
	return found, size
}

func (d *Decoder) fetch(ctx context.Context, id int) lookup {
	found, size := d.askPatiently(ctx, id)
	if found.until = time.Now().Add(recheckOutage); errors.As(found.err, new(Misfit)) {
		found.until = time.Now().Add(recheckMisfit)
	}
	if _, again := d.known[id]; !again || found.err == nil { // An outage must not push out what is known.
		if d.cached += max(size, leastCached); d.cached > maxCached {
			clear(d.known)
			d.cached = max(size, leastCached)
		}
	}
	d.known[id] = found
	return found
}
