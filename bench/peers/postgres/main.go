// The do-it-yourself baseline: net/http over PostgreSQL, with one transaction
// per command, pipelined into two round trips.
package main

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed schema.sql
var schema string

// A call is one command addressed to one entity.
type call struct {
	entity, command, key string
	body                 []byte
	behave               behaviour
}

func (c call) execute(ctx context.Context, pool *pgxpool.Pool) (reply []byte, err error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if conn.Conn().PgConn().TxStatus() != 'I' {
			_, _ = conn.Exec(ctx, "ROLLBACK") // if this fails, Release drops the connection
		}
		conn.Release()
	}()

	var version int64
	var state []byte
	var read pgx.Batch
	read.Queue("BEGIN")
	read.Queue("SELECT version, state FROM entities WHERE entity = $1 FOR UPDATE", c.entity).
		QueryRow(scanIfPresent(&version, &state))
	if c.key != "" {
		read.Queue("SELECT reply FROM replies WHERE entity = $1 AND key = $2", c.entity, c.key).
			QueryRow(scanIfPresent(&reply))
	}
	if err := conn.SendBatch(ctx, &read).Close(); err != nil || reply != nil {
		return reply, err
	}

	if state, reply, err = c.behave(state, c.body); err != nil {
		return nil, err
	}

	var write pgx.Batch
	if version == 0 {
		write.Queue("INSERT INTO entities VALUES ($1, 1, $2)", c.entity, state)
	} else {
		write.Queue("UPDATE entities SET version = $2, state = $3 WHERE entity = $1", c.entity, version+1, state)
	}
	write.Queue("INSERT INTO events VALUES ($1, $2, $3, $4)", c.entity, version+1, c.command, c.body)
	if c.key != "" {
		write.Queue("INSERT INTO replies VALUES ($1, $2, $3)", c.entity, c.key, reply)
	}
	write.Queue("COMMIT")
	return reply, conn.SendBatch(ctx, &write).Close()
}

func scanIfPresent(dest ...any) func(pgx.Row) error {
	return func(row pgx.Row) error {
		if err := row.Scan(dest...); !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		return nil
	}
}

func main() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE"))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, schema); err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("POST /{type}/{id}/{command}", func(w http.ResponseWriter, r *http.Request) {
		c := call{
			entity:  r.PathValue("type") + "/" + r.PathValue("id"),
			command: r.PathValue("command"),
			key:     r.Header.Get("Idempotency-Key"),
		}
		if c.behave = behaviours[r.PathValue("type")+"/"+c.command]; c.behave == nil {
			http.NotFound(w, r)
			return
		}
		var err error
		if c.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20)); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply, err := c.execute(ctx, pool)
		// A new entity has no row to lock, so its first commands can collide
		// on the primary key. The losers find the row on their second try.
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == "23505" {
			reply, err = c.execute(ctx, pool)
		}
		if _, refused := errors.AsType[refusal](err); refused {
			http.Error(w, err.Error(), http.StatusConflict)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(reply) // the driver counts a lost reply
		}
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
