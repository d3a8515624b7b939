package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wasmactor/wasmactor/host/internal/connect/postgres"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	. "github.com/wasmactor/wasmactor/host/internal/connect/sink/sinktest"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	service "github.com/wasmactor/wasmactor/internal/services/postgres"
	"github.com/wasmactor/wasmactor/store/entry"
)

var (
	kind    = Parser(postgres.ParseSink)
	server  *service.Server
	started error
	schemas int
)

func TestMain(m *testing.M) {
	// The sink must be durable even where the default is not.
	if server, started = service.Start(context.Background(), service.Config{Settings: []string{"synchronous_commit=off"}}); started == nil {
		defer server.Close()
	}
	m.Run()
}

// database is a schema and a user of one test's own.
type database struct {
	t         *testing.T
	name, url string
}

func newDatabase(t *testing.T, setUp string) database {
	if errors.Is(started, service.ErrNotInstalled) {
		t.Skip(started)
	}
	Check(t, started)
	schemas++
	d := database{t, fmt.Sprint("test", schemas), server.URL()}
	d.exec(fmt.Sprintf("create user %s password '%s'; create schema authorization %[1]s", d.name, Secret))
	d.url = strings.Replace(d.url, "postgres:"+service.Password, d.name+":"+Secret, 1)
	d.exec(setUp)
	return d
}

func (d database) connect() *pgx.Conn {
	conn, err := pgx.Connect(d.t.Context(), d.url)
	Check(d.t, err)
	return conn
}

func (d database) exec(sql string) {
	d.t.Helper()
	conn := d.connect()
	defer conn.Close(d.t.Context())
	_, err := conn.Exec(d.t.Context(), "set synchronous_commit = on; "+sql)
	Check(d.t, err)
}

// holds expects a query's rows, as PostgreSQL prints them.
func (d database) holds(query, want string) {
	d.t.Helper()
	conn := d.connect()
	defer conn.Close(d.t.Context())
	var got string
	Check(d.t, conn.QueryRow(d.t.Context(), "select coalesce(string_agg(r::text, ' '), '') from ("+query+") r").Scan(&got))
	if got != want {
		d.t.Fatalf("%s\n got %s\nwant %s", query, got, want)
	}
}

func epoch(n uint64) sink.Target { return sink.Target{Subscription: "it's", Epoch: n} }

const (
	totals = "create table totals (key text primary key, n bigint check (n < 1000000))"
	add    = "insert into totals values (@key, (@data->>'by')::bigint) on conflict (key) do update set n = totals.n + excluded.n"
)

func (d database) adder(at uint64) sink.Sink {
	return kind.Open(d.t, Settings{"url": d.url, "statements": Settings{"*": add}}, epoch(at))
}

// ones are the offsets from first to last, over two keys.
func ones(first, last uint64) (entries []feed.Entry) {
	for n := first; n <= last; n++ {
		entries = append(entries, Event(fmt.Sprint("k", n%2), n, `{"by":1}`))
	}
	return entries
}

func TestATableGetsARowForEachEntry(t *testing.T) {
	d := newDatabase(t, "")
	settings := Settings{"url": d.url, "table": d.name + `.Odd"; drop table x --`}
	var openings sync.WaitGroup
	for range 6 { // As partitions do.
		config := kind.Parse(t, settings)
		openings.Go(func() {
			if s, err := config.Open(t.Context(), epoch(1)); err != nil {
				t.Error(err)
			} else {
				s.Close()
			}
		})
	}
	openings.Wait()
	message := Event("", 2, "null")
	message.Type, message.Seq, message.Name = "", 0, "news"
	entries := []feed.Entry{Event("'); drop table x; --é", 1, `{"n":9007199254740993}`), message}
	for at := range uint64(2) {
		Check(t, kind.Open(t, settings, epoch(1+at)).Deliver(t.Context(), entries))
	}
	d.holds(`select id, type, key, name, seq, extract(epoch from time), data from "Odd""; drop table x --" order by position`, fmt.Sprintf(
		`(%s,order,"'); drop table x; --é",paid,1,1700000000.123000,"{""n"": 9007199254740993}") (%s,,"",news,,1700000000.123000,null)`, entries[0].ID, message.ID))

	s := kind.Open(t, settings, epoch(2))
	Refuses(t, s.Deliver(t.Context(), []feed.Entry{Event("a", 3, `"\u0000"`)}), "Unicode")
	Refuses(t, s.Deliver(t.Context(), []feed.Entry{Event("a", 3, `"\ud800"`)}), "surrogate")
	Refuses(t, s.Deliver(t.Context(), []feed.Entry{Event("a\x00", 3, "1")}), "0x00")
	Refuses(t, s.Deliver(t.Context(), []feed.Entry{Event("a", 3, "1e999999")}), "overflow")
}

func TestStatementsAreChosenByName(t *testing.T) {
	d := newDatabase(t, "create table log (n serial, line text)")
	s := kind.Open(t, Settings{"url": d.url, "statements": Settings{
		"paid": []string{
			"\uFEFF-- @note\r\n/* a */ INSERT INTO log (line) values (concat_ws('|', @type, @name, @key, @seq + 1, extract(year from @time), length(@id), '@key'));",
			`insert into log (line) select @data->>'a' where @data @> '{"b":1}'`,
		},
		"ignored": []string{},
		"*":       "insert into log (line) values (@name)",
	}}, epoch(1))
	entries := []feed.Entry{Event("k'", 1, `{"a":"@id","b":1}`), Event("k", 2, "1"), Event("k", 3, `"\u0000"`)}
	entries[1].Name, entries[2].Name = "ignored", "other"
	Check(t, s.Deliver(t.Context(), entries))
	d.holds("select line from log order by n", "(order|paid|k'|2|2023|32|@key) (@id) (other)")
}

func TestAnEntryIsAppliedOnceInAnEpoch(t *testing.T) {
	d := newDatabase(t, totals)
	first := d.adder(1)
	for _, entries := range [][]feed.Entry{ones(0, 3), ones(0, 3), ones(2, 5), ones(0, 0)} {
		Check(t, first.Deliver(t.Context(), entries))
	}
	d.holds("select * from totals order by key", "(k0,3) (k1,3)")

	Check(t, d.adder(2).Deliver(t.Context(), ones(0, 1)))
	Fails(t, first.Deliver(t.Context(), ones(6, 7)), "later rewind")
	d.holds("select * from totals order by key", "(k0,4) (k1,4)")
}

func TestRivalOwnersHaveOneEffect(t *testing.T) {
	d := newDatabase(t, totals)
	var owners sync.WaitGroup
	for _, size := range []uint64{3, 5, 10} {
		s := d.adder(1)
		owners.Go(func() {
			for n := uint64(0); n < 300; n += size {
				if err := s.Deliver(t.Context(), ones(n, n+size-1)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	owners.Wait()
	d.holds("select * from totals order by key", "(k0,150) (k1,150)")
}

func TestARefusedBatchLeavesNothing(t *testing.T) {
	d := newDatabase(t, totals)
	s := d.adder(1)
	for data, cause := range map[string]string{`{"by":"many"}`: "invalid input", `{"by":1000000}`: "check constraint"} {
		Refuses(t, s.Deliver(t.Context(), append(ones(0, 1), Event("k0", 2, data), Event("k0", 3, "1"))), `the statement for "*"`, cause)
	}
	d.holds("select * from totals", "")
	Check(t, s.Deliver(t.Context(), ones(0, 1)))
	d.holds("select * from totals order by key", "(k0,1) (k1,1)")
}

func TestAnOutageOnlyDelays(t *testing.T) {
	d := newDatabase(t, totals)
	s := d.adder(1)
	d.exec("alter table totals rename to away")
	Fails(t, s.Deliver(t.Context(), ones(0, 1)), `"totals" does not exist`)
	d.exec("alter table away rename to totals")
	Check(t, s.Deliver(t.Context(), ones(0, 1)))

	server.Kill()
	Fails(t, s.Deliver(t.Context(), ones(2, 3)))
	Fails(t, s.Deliver(t.Context(), ones(2, 3)), "refused")
	Check(t, server.Restart(t.Context()))
	Check(t, s.Deliver(t.Context(), ones(2, 3)))
	d.holds("select * from totals order by key", "(k0,2) (k1,2)")
}

func TestCommitsAreDurableAndReadCommittedWhateverTheDefaults(t *testing.T) {
	d := newDatabase(t, "create table log (line text); alter user current_user set default_transaction_isolation = serializable")
	s := kind.Open(t, Settings{"url": d.url, "statements": Settings{
		"*": "insert into log values (current_setting('synchronous_commit') || '/' || current_setting('transaction_isolation'))",
	}}, epoch(1))
	Check(t, s.Deliver(t.Context(), ones(0, 0)))
	d.holds("select current_setting('synchronous_commit'), line from log", `(off,"on/read committed")`)
}

func TestADatabaseThatHasLostCommitsStopsTheSink(t *testing.T) {
	d := newDatabase(t, totals)
	s := d.adder(1)
	Check(t, s.Deliver(t.Context(), ones(0, 1)))
	d.exec("create table standby as table wasmactor_cursors")
	Check(t, s.Deliver(t.Context(), ones(2, 3)))
	d.exec("truncate wasmactor_cursors; insert into wasmactor_cursors table standby; update totals set n = 1")
	for range 2 { // The second is on a new connection.
		Fails(t, s.Deliver(t.Context(), ones(4, 4)), "has lost entries", "rewind")
	}
	d.holds("select * from totals order by key", "(k0,1) (k1,1)")
}

func TestADatabaseThatIsAheadOfARestoredHostStopsTheSink(t *testing.T) {
	d := newDatabase(t, totals)
	Check(t, d.adder(1).Deliver(t.Context(), ones(0, 3)))
	open := func(at uint64, restored int64, own uint64) error {
		target := epoch(at)
		target.Restore = &sink.Restore{Time: restored, Slots: entry.Range{Hi: entry.Slots}, Own: own}
		s, err := kind.Parse(t, Settings{"url": d.url, "statements": Settings{"*": add}}).Open(t.Context(), target)
		if err != nil {
			return err
		}
		defer s.Close()
		return s.Deliver(t.Context(), ones(2, 5))
	}
	Fails(t, open(1, 100, 3), "after the backup", "rewind")
	for range 2 { // The second finds its own later entries there.
		Check(t, open(1, 200, 4))
	}
	d.holds("select * from totals order by key", "(k0,3) (k1,3)")
	Fails(t, open(1, 300, 4), "after the backup")
	Check(t, open(2, 300, 4))
}

// A pooler can run one client's name on another's connection.
func TestAPreparedNameMeansOneStatementInEverySink(t *testing.T) {
	d := newDatabase(t, "create table names (name text, statement text)")
	for i := range uint64(2) {
		note := fmt.Sprint("insert into names select name, statement from pg_prepared_statements limit ", 100+i)
		Check(t, kind.Open(t, Settings{"url": d.url, "statements": Settings{"*": note, "paid": note}}, epoch(1)).Deliver(t.Context(), ones(i, i)))
	}
	d.holds("select count(distinct name), count(distinct (name, statement)) from names where statement like 'insert into names%'", "(2,2)")
}

func TestOpeningNamesWhatIsWrong(t *testing.T) {
	d := newDatabase(t, totals+"; create table loose (id text, type text, key text, name text, seq bigint, time timestamptz, data jsonb)")
	for cause, settings := range map[string]Settings{
		"password authentication failed": {"url": strings.Replace(d.url, Secret, Secret+"x", 1), "table": "t"},
		"sslmode":                        {"url": strings.Replace(d.url, "disable", "odd&password="+Secret, 1), "table": "t"},
		"read only":                      {"url": d.url + "&default_transaction_read_only=on", "table": "t"},
		`schema "none" does not exist`:   {"table": "none.t"},
		`column "id"`:                    {"table": "totals"},
		"no unique":                      {"table": "loose"},
		`"missing" does not exist`:       {"statements": Settings{"paid": "delete from missing"}},
		"syntax error":                   {"statements": Settings{"paid": "insert totals"}},
		"multiple commands":              {"statements": Settings{"paid": "select 1; commit"}},
		"like @key":                      {"statements": Settings{"paid": "delete from totals where key = $1"}},
	} {
		if settings["url"] == nil {
			settings["url"] = d.url
		}
		_, err := kind.Parse(t, settings).Open(t.Context(), epoch(1))
		Fails(t, err, cause)
	}
}

func TestBadSettings(t *testing.T) {
	const url = `{"url":"postgres://me:SECRET@localhost/db",`
	kind.Rejects(t, map[string]string{
		`{"table":"t"}`: "postgres://USER", `{"url":"password=SECRET","table":"t"}`: "HOST", `{"url":"postgres://me:1/SECRET@localhost","table":"t"}`: "percent-encoded",
		url + `"batch":1}`: "either", url + `"table":"a.b.c"}`: "SCHEMA.NAME", url + `"table":"` + strings.Repeat("x", 64) + `"}`: "63 bytes",
		url + `"statements":{"a b":"select 1"}}`: "not a valid", url + `"statements":{"a":1}}`: "string of SQL", url + `"statements":{"a":"select @total"}}`: "@data->>",
		url + `"statements":{"a":"/* select */ commit"}}`: "must start with", url + `"statements":{"a":"/* /* */ select */ commit"}}`: "INSERT",
	})
}
