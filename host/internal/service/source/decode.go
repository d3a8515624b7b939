package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/wasmactor/wasmactor/host/internal/connect/registry"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// maxDecoded bounds the JSON that is held for one Kafka partition, which may be far larger than its records.
const maxDecoded = 1 << 20

// decodeAndIngest waits for a registry that is down, so that no record is lost to it.
func (r *reader) decodeAndIngest(ctx context.Context, stream string, records []intake.Record) error {
	first, size := 0, 0
	for i := range records {
		err := r.decode(ctx, &records[i])
		if err != nil {
			err = r.persist(ctx, func() error { return r.decode(ctx, &records[i]) })
		}
		if size += len(records[i].Body); err == nil && (size >= maxDecoded || i == len(records)-1) {
			err = r.ingest(ctx, stream, records[first:i+1])
			clear(records[first : i+1])
			first, size = i+1, 0
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decode changes nothing if it fails. A record that can never be decoded is marked, and is no failure.
func (r *reader) decode(ctx context.Context, record *intake.Record) (err error) {
	id, body, part := record.To.ID, record.Body, "its value"
	if r.Kafka.DecodeKey && id != "" {
		if id, err = r.decoder.DecodeKey(ctx, []byte(id)); err != nil {
			part = fmt.Sprintf("its key %.200q", record.To.ID)
		}
	}
	if err == nil && len(body) > 0 {
		body, err = r.decoder.Decode(ctx, body)
	}
	if errors.As(err, new(registry.Misfit)) {
		body, record.Undecodable = record.Body, problem.Clip(part+" cannot be decoded: "+err.Error())
	} else if err != nil {
		return err
	}
	record.To.ID, record.Body = id, body
	return nil
}
