package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

// applier queues the statements that entries stand for.
type applier func([]*feed.Entry)

const tableColumns = `id text primary key, type text, key text not null, name text not null, seq bigint,
	time timestamptz not null, data jsonb not null, position bigint generated always as identity`

// intoTable adds a row for each entry, with one statement for them all. After a rewind the rows are there already.
func intoTable(ctx context.Context, s *session, table string) (applier, error) {
	if err := s.ensure(ctx, table, tableColumns); err != nil {
		return nil, err
	}
	insert, err := s.prepare(ctx, "inserting into "+table, "insert into "+table+` (id, type, key, name, seq, time, data)
		select id, nullif(type, ''), key, name, nullif(seq, 0), time, data
		from unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::bigint[], $6::timestamptz[], $7::jsonb[]) as e (id, type, key, name, seq, time, data)
		on conflict (id) do nothing`)
	if err != nil {
		return nil, err
	}
	apply := func(entries []*feed.Entry) {
		s.queue(insert,
			column(entries, func(e *feed.Entry) string { return e.ID.String() }),
			column(entries, func(e *feed.Entry) string { return e.Type }),
			column(entries, func(e *feed.Entry) string { return e.Key }),
			column(entries, func(e *feed.Entry) string { return e.Name }),
			column(entries, func(e *feed.Entry) int64 { return int64(e.Seq) }),
			column(entries, func(e *feed.Entry) time.Time { return time.UnixMilli(e.Time) }),
			column(entries, func(e *feed.Entry) []byte { return e.Data }))
	}
	apply(nil) // Only running it shows a missing privilege, or that id is not unique.
	return apply, s.send(ctx, nil)
}

func column[T any](entries []*feed.Entry, of func(*feed.Entry) T) []T {
	values := make([]T, len(entries))
	for i, e := range entries {
		values[i] = of(e)
	}
	return values
}

// intoModel runs the operator's statements for each entry in turn.
func intoModel(ctx context.Context, s *session, model map[string][]statement) (applier, error) {
	ready := map[string][]prepared{}
	for _, name := range slices.Sorted(maps.Keys(model)) {
		for _, each := range model[name] {
			p, err := s.prepare(ctx, fmt.Sprintf("the statement for %q", name), each.sql, each.oids()...)
			if err != nil {
				return nil, err
			}
			if len(p.ParamOIDs) != len(each.parameters) {
				return nil, fmt.Errorf("%s has a parameter like $1; name it instead, like @key or @data", p.label)
			}
			ready[name] = append(ready[name], p)
		}
	}
	return func(entries []*feed.Entry) {
		for _, e := range entries {
			name := e.Name
			if _, own := model[name]; !own {
				name = anyName
			}
			for i, each := range model[name] {
				s.queue(ready[name][i], each.arguments(e)...)
			}
		}
	}, nil
}
