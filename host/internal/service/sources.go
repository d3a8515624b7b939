package service

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// ingestGroup is a quarter of the turns that a type can have at once, so that several streams overlap.
	ingestGroup = 256
	// ingestPatience is how long a group waits for its actors to catch up, after which it joins their mailboxes.
	ingestPatience = 5 * time.Second
)

type ingestHead struct {
	Source, Stream string
	Traces         map[uint64]*entry.Trace `cbor:",omitempty"` // By record's number.
}

var ingest = parcelled("ingest", func(ctx context.Context, s *engine.Session, h ingestHead, records []intake.Record) (nothing, *problem.Problem) {
	arrivals, weight := make([]partition.Arrival, len(records)), 0
	for i := range records {
		arrivals[i], weight = intake.Arrival(s.Catalog(), s.IDs(), h.Source, &records[i]), weight+len(records[i].Body)
		arrivals[i].Message.Trace = h.Traces[records[i].Number]
	}
	taken := false
	_ = s.Poll(ctx, ingestPatience, func(p *partition.Partition, _ uint64) (bool, int64, *problem.Problem) {
		if taken = p.Catalog().Feeds && p.HasRoom(records[0].To.Type, len(records)); taken { // In the same step, or every waiting stream would find the same room.
			p.Ingest(h.Stream, arrivals)
		}
		return taken, p.Now() + 1, nil
	}) // If the session has ended, that is found next.
	return nothing{}, s.Accept(ctx, weight, func(p *partition.Partition) {
		if !taken {
			p.Ingest(h.Stream, arrivals)
		}
	})
})

// Ingest makes a stream's records durable mail or dead letters, each once however often and from wherever it is sent.
// A call must start no later than just after the records of one that returned nil. After a problem, send the same again.
func (s Service) Ingest(ctx context.Context, source, stream string, records []intake.Record) *problem.Problem {
	for group := range groups(records, ingestGroup, func(r *intake.Record) int { return len(r.Body) }) {
		traces, spans := s.beginRecords(source, group)
		_, p := scatter(ctx, s, ingest, ingestHead{source, stream, traces}, group, func(r *intake.Record) entry.Slot { return entry.SlotOf(r.Home(source)) })
		for _, span := range spans {
			s.endRequest(span, problem.Accepted, p)
		}
		if p != nil {
			return p
		}
	}
	return nil
}

// The changes to sources. Their settings are stored as given.
var (
	PutSource = setting("put-source", mesh.Never, func(_ *catalog.Catalog, q named) (*entry.Setting, error) {
		return catalog.SetSource(q.Name, q.JSON), nil
	})
	PauseSource = setting("pause-source", mesh.Resend, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return now.PauseSource(q.Name, catalog.SourcePause{Paused: true})
	})
	ResumeSource = setting("resume-source", mesh.Resend, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return now.PauseSource(q.Name, catalog.SourcePause{})
	})
	DeleteSource = setting("delete-source", mesh.Never, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return catalog.SetSource(q.Name, nil), failure(now.Source(q.Name)).Err()
	})
)
