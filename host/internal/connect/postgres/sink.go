package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

// patience bounds opening, and each delivery.
const patience = time.Minute

// refusing are the classes of SQLSTATE that an entry can cause: cardinality, data,
// constraints, a trigger's change, a view's check, a limit on size, and RAISE.
var refusing = []string{"21", "22", "23", "27", "44", "54", "P0"}

type writer struct {
	config  *config
	target  sink.Target
	cursors *cursors // Nil while there is no connection.
	apply   applier
	last    witness
}

func (c *config) Open(ctx context.Context, target sink.Target) (sink.Sink, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	w := &writer{config: c, target: target, last: witness{offset: -1}}
	if err := w.open(ctx); err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	return w, nil
}

func (w *writer) open(ctx context.Context) error {
	s, err := connect(ctx, w.config.URL, w.config.url)
	if err != nil {
		return err
	}
	if w.config.table != "" {
		w.apply, err = intoTable(ctx, s, w.config.table)
	} else {
		w.apply, err = intoModel(ctx, s, w.config.statements)
	}
	if err == nil {
		w.cursors, err = newCursors(ctx, s, w.target, &w.last)
	}
	if err != nil {
		w.cursors = nil
		s.close()
	}
	return err
}

func (w *writer) Deliver(ctx context.Context, entries []feed.Entry) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if w.cursors == nil {
		if err := w.open(ctx); err != nil {
			return fmt.Errorf("PostgreSQL: %w", err)
		}
	}
	err := w.cursors.once(ctx, entries, w.apply)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("PostgreSQL: %w", err)
	if said, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains(refusing, said.Code[:min(2, len(said.Code))]) {
		if _, lost := w.cursors.conn.Exec(ctx, "rollback"); lost != nil {
			w.Close()
		}
		return sink.Refusal{Err: err}
	}
	w.Close() // The next try prepares again, in case a table has changed.
	return err
}

func (w *writer) Close() {
	if w.cursors != nil {
		w.cursors.close()
		w.cursors = nil
	}
}
