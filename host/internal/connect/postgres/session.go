package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
)

const connectTimeout = 10 * time.Second

// session is a connection, and the statements that are queued for one round trip on it.
type session struct {
	conn     *pgx.Conn
	prepared map[string]*pgconn.StatementDescription

	batch   pgconn.Batch
	labels  []string // What each queued statement is, for its error.
	builder pgx.ExtendedQueryBuilder
	failed  error
}

// prepared is a statement that a session knows.
type prepared struct {
	*pgconn.StatementDescription
	label string
}

func connect(ctx context.Context, text string, u *url.URL) (*session, error) {
	cfg, err := pgx.ParseConfig(text)
	if err != nil {
		if whole, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
			whole.ConnString = "the url"
		}
		return nil, errors.New(secret.OfRequest(&url.URL{User: u.User}, nil).Hide(err.Error()))
	}
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, connectTimeout)
	cfg.RuntimeParams["application_name"] = cmp.Or(cfg.RuntimeParams["application_name"], "wasmactord")
	cfg.RuntimeParams["client_encoding"] = "UTF8"
	if cfg.ValidateConnect == nil && !u.Query().Has("target_session_attrs") { // Or the first of several hosts is chosen for ever, though it is now a standby.
		cfg.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &session{conn: conn, prepared: map[string]*pgconn.StatementDescription{}}, nil
}

func (s *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.conn.Close(ctx) // The socket is closed in any case.
}

// prepare leaves it to the server to find the parameters' types, if there are no oids.
func (s *session) prepare(ctx context.Context, label, sql string, oids ...uint32) (prepared, error) {
	// A pooler may run a name on a connection where another sink has prepared it, so a name has one meaning.
	sum := sha256.Sum256(fmt.Append(nil, oids, sql))
	name := "wasmactor_" + hex.EncodeToString(sum[:16])
	if s.prepared[name] == nil {
		described, err := s.conn.PgConn().Prepare(ctx, name, sql, oids)
		if err != nil {
			return prepared{}, explain(label, err)
		}
		s.prepared[name] = described
	}
	return prepared{s.prepared[name], label}, nil
}

// ensure makes a table that is missing. It asks first, so that a user who may not make tables can use one that is there.
func (s *session) ensure(ctx context.Context, table, columns string) error {
	var exists bool
	err := s.conn.QueryRow(ctx, "select to_regclass($1) is not null", table).Scan(&exists)
	if err == nil && !exists { // Every partition tries at once, which IF NOT EXISTS alone does not survive.
		_, err = s.conn.Exec(ctx, "select pg_advisory_xact_lock(hashtext('wasmactor')); create table if not exists "+table+" ("+columns+")")
	}
	return explain("making the table "+table, err)
}

func (s *session) queue(p prepared, args ...any) {
	if err := s.builder.Build(s.conn.TypeMap(), p.StatementDescription, args); err != nil {
		s.failed = explain(p.label, err)
		return
	}
	s.batch.ExecPrepared(p.Name, s.builder.ParamValues, s.builder.ParamFormats, nil)
	s.labels = append(s.labels, p.label)
}

// send runs what is queued, up to the first error. It passes each row, as text, with the label of its statement.
func (s *session) send(ctx context.Context, row func(label string, values [][]byte)) error {
	defer func() { s.batch, s.labels, s.failed = pgconn.Batch{}, s.labels[:0], nil }()
	if s.failed != nil {
		return s.failed
	}
	results, done := s.conn.PgConn().ExecBatch(ctx, &s.batch), 0
	for ; results.NextResult(); done++ {
		result := results.ResultReader()
		for row != nil && result.NextRow() {
			row(s.labels[done], result.Values())
		}
		if _, err := result.Close(); err != nil {
			break
		}
	}
	return explain(s.labels[min(done, len(s.labels)-1)], results.Close())
}

// explain adds what was being done, and the parts of the server's message that pgx leaves out.
func explain(label string, err error) error {
	if err == nil {
		return nil
	}
	more := ""
	if said, ok := errors.AsType[*pgconn.PgError](err); ok && said.Detail+said.Hint != "" {
		more = fmt.Sprintf(": %.500s", cmp.Or(said.Detail, said.Hint))
	}
	return fmt.Errorf("%s: %w%s", label, err, more)
}
