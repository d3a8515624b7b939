package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/sr"
)

// A subject's latest schema is looked up again after refreshEvery, or after refreshForMisfit if data does not fit.
const refreshEvery, refreshForMisfit = time.Minute, time.Second

// Subject is the schema to encode by: the one that is given, or else the subject's latest.
type Subject struct {
	Name       string               `json:"subject"`
	Avro       jsontext.Value       `json:"avro,omitzero"`
	Protobuf   string               `json:"protobuf,omitzero"`
	References []sr.SchemaReference `json:"references,omitzero"`
	// Message is by default a Protobuf schema's first.
	Message string `json:"message,omitzero"`
}

// given has no text if no schema is given.
func (s *Subject) given() sr.Schema {
	if s.Avro == nil {
		return sr.Schema{Type: sr.TypeProtobuf, Schema: s.Protobuf, References: s.References}
	}
	text := s.Avro
	// The registry's own API has the schema's JSON inside a string.
	if inner, err := jsontext.AppendUnquote(nil, text); err == nil && jsontext.Value(inner).IsValid() {
		text = inner
	}
	return sr.Schema{Type: sr.TypeAvro, Schema: string(text), References: s.References}
}

// Check finds what it can without the registry.
func (s *Subject) Check() error {
	given := s.given()
	switch {
	case s.Avro != nil && s.Protobuf != "":
		return errors.New(`"schema" takes "avro" or "protobuf", not both`)
	case given.Schema == "" && len(s.References) > 0:
		return errors.New(`"references" belong to a schema that is given in "avro" or "protobuf"`)
	case len(given.Schema) > maxSchema:
		return fmt.Errorf("the schema has %d bytes, and may have %d", len(given.Schema), maxSchema)
	case given.Schema == "" || len(s.References) > 0:
		return nil
	}
	f, err := compile(given.Type, []file{{rootName, given.Schema}})
	if err == nil {
		_, err = f.encoder(0, s.Message)
	}
	return err
}

// Encoder writes the records of one subject. It is for one goroutine at a time.
type Encoder struct {
	client  *client
	subject Subject
	id      int
	write   func(any) ([]byte, error)

	looked time.Time // When the latest schema was last asked for.
	outage error     // Why that failed.
}

// Encoder registers the subject's schema if that is given, and otherwise fetches it.
func (c *Config) Encoder(ctx context.Context, subject Subject) (*Encoder, error) {
	client, err := c.client()
	if err != nil {
		return nil, err
	}
	e := &Encoder{client: client, subject: subject}
	if given := subject.given(); given.Schema != "" {
		return e, e.register(ctx, given)
	}
	e.refresh(ctx, 0)
	return e, e.outage
}

// register looks first, so that a user who may only read can give a schema that is there.
func (e *Encoder) register(ctx context.Context, s sr.Schema) error {
	found, err := e.client.api.LookupSchema(ctx, e.subject.Name, s)
	if err != nil {
		if found.ID, err = e.client.api.RegisterSchema(ctx, e.subject.Name, s, -1, -1); err != nil {
			return e.client.explain(err, fmt.Sprintf("a new version of the subject %q", e.subject.Name))
		}
	}
	return e.use(ctx, found.ID, s)
}

func (e *Encoder) use(ctx context.Context, id int, s sr.Schema) error {
	var write func(any) ([]byte, error)
	f, _, err := e.client.compile(ctx, s)
	if err == nil {
		write, err = f.encoder(id, e.subject.Message)
	}
	if err != nil {
		return fmt.Errorf("schema %d of the subject %q: %w", id, e.subject.Name, err)
	}
	e.id, e.write = id, write
	return nil
}

// refresh keeps the schema that it has if it can get no other.
func (e *Encoder) refresh(ctx context.Context, after time.Duration) {
	if e.subject.Avro != nil || e.subject.Protobuf != "" || time.Since(e.looked) < after {
		return
	}
	latest, err := e.client.api.SchemaByVersion(ctx, e.subject.Name, -1)
	if err != nil {
		err = e.client.explain(err, fmt.Sprintf("the subject %q", e.subject.Name))
	} else if e.write == nil || latest.ID != e.id {
		err = e.use(ctx, latest.ID, latest.Schema)
	}
	if e.looked, e.outage = time.Now(), nil; err != nil {
		e.outage = errors.New(err.Error()) // It is no fault of the data's, so no Misfit.
	}
}

// Encode returns JSON as a record.
func (e *Encoder) Encode(ctx context.Context, data []byte) ([]byte, error) {
	value, err := parseJSON(data)
	if err != nil {
		return nil, Misfit{err}
	}
	e.refresh(ctx, refreshEvery)
	record, err := e.write(value)
	if err != nil {
		if e.refresh(ctx, refreshForMisfit); e.outage != nil { // A later schema may fit.
			return nil, e.outage
		}
		record, err = e.write(value)
	}
	if err != nil {
		return nil, misfit("the data does not fit schema %d of the subject %q: %w", e.id, e.subject.Name, err)
	}
	return record, nil
}
