package sinks

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/postgres"
)

type database struct {
	*postgres.Server
	t *testing.T
}

func newDatabase(t *testing.T, setUp string) database {
	s, err := postgres.Start(t.Context(), postgres.Config{})
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Skip(err)
	}
	Check(t, err)
	t.Cleanup(func() { Check(t, s.Close()) })
	d := database{s, t}
	d.exec("create user sink superuser password '" + secret + "'; " + setUp)
	return d
}

func (d database) url() string {
	return strings.Replace(d.URL(), "postgres:"+postgres.Password, "sink:"+secret, 1)
}

func (d database) connect() *pgx.Conn {
	conn, err := pgx.Connect(d.t.Context(), d.URL())
	Check(d.t, err)
	return conn
}

func (d database) exec(sql string) {
	d.t.Helper()
	conn := d.connect()
	defer conn.Close(d.t.Context())
	_, err := conn.Exec(d.t.Context(), sql)
	Check(d.t, err)
}

// gets waits until a query has these rows, as PostgreSQL prints them.
func (d database) gets(query, want string) {
	d.t.Helper()
	conn := d.connect()
	defer conn.Close(d.t.Context())
	Eventually(d.t, func() error {
		var got string
		err := conn.QueryRow(d.t.Context(), "select coalesce(string_agg(r::text, ' '), '') from ("+query+") r").Scan(&got)
		return errors.Join(err, Unless(got == want, "%s gives %.500s, want %s", query, got, want))
	})
}

const logTable = "create table log (n serial, key text, value integer constraint small check (value < 1000000))"

func (d database) logSettings() Object {
	return Object{"url": d.url(), "batch": 20, "statements": Object{"*": "insert into log (key, value) values (@key, @data::integer)"}}
}

func TestAReadModelIsExactThroughKillsAndASplit(t *testing.T) {
	Parallel(t)
	const keys, each = 16, 100
	d, hosts := newDatabase(t, logTable), NewCluster(t).Start(t)
	h := hosts[0]
	s := subscribe(t, h, "postgres", d.logSettings())
	round := func(n int) {
		for key := range keys {
			s.publish(fmt.Sprint(key), Numbers((n + 1) * each)[n*each:]...)
		}
	}
	round(0)
	hosts[1].Crash(t)
	round(1)
	d.Kill()
	round(2)
	s.reaches(`{"status":"failing"}`, "refused")
	h.Split(t, len(hosts))
	Check(t, d.Restart(t.Context()))
	round(3)
	hosts[2].Crash(t)
	s.catchesUp()
	d.gets("select count(*), bool_and(value = place - 1) from (select value, row_number() over (partition by key order by n) as place from log) l",
		fmt.Sprintf("(%d,t)", 4*keys*each))

	// The way to rebuild it that the manual gives.
	h.Insist(t, "POST", "/v1/subscriptions/"+s.name+"/pause", "").Is(204)
	d.exec("truncate log")
	h.Insist(t, "POST", "/v1/subscriptions/"+s.name+"/rewind", `{"to":"start"}`).Is(204)
	h.Insist(t, "POST", "/v1/subscriptions/"+s.name+"/resume", "").Is(204)
	s.catchesUp()
	d.gets("select count(*) from log", fmt.Sprintf("(%d)", 4*keys*each))
}

func TestAMissingTableWaitsAndABrokenConstraintIsSetAside(t *testing.T) {
	Parallel(t)
	d := newDatabase(t, "")
	s := subscribe(t, shared, "postgres", d.logSettings())
	s.publish("a", 1, 1000000, 2)
	s.publish("b", 3)
	s.fails(4, "log", "does not exist")

	d.exec(logTable)
	letter := s.setsAside("a", "small")
	Check(t, Unless(!strings.Contains(shared.Output.String(), "a, 1000000"), "the log quotes the entry:\n%s", shared.Output))
	const log = "select key, value from log order by key, n"
	d.gets(log, "(a,1) (a,2) (b,3)")

	d.exec("alter table log drop constraint small")
	letter.Redrive().Is(202)
	s.publish("a", 4)
	d.gets(log, "(a,1) (a,2) (a,1000000) (a,4) (b,3)")
	s.catchesUp()

	// Another host's subscription of that name, as after a data directory is wiped, does not inherit the cursor.
	fresh := subscription{t, StartHost(t), s.name}
	fresh.host.Do(t, "PUT", "/v1/subscriptions/"+s.name, ToJSON(Object{"source": Object{"topic": s.name}, "sink": Object{"postgres": d.logSettings()}})).Is(201)
	fresh.publish("a", 5)
	d.gets("select count(*) from log where value = 5", "(1)")
}

func TestARestoredHostGoesOnOnlyIfTheDatabaseIsNotAheadOfIt(t *testing.T) {
	Parallel(t)
	d, original := newDatabase(t, logTable), StartHost(t)
	ahead, level := subscribe(t, original, "postgres", d.logSettings()), subscribe(t, original, "postgres", d.logSettings())
	ahead.publish("ahead", 1)
	level.publish("level", 1)
	file, restored := filepath.Join(t.TempDir(), "backup"), NewHost(t)
	Check(t, Run(Binary, "backup", file, "--server", *original.URL.Load(), "--token", original.Token))
	ahead.publish("ahead", 2)
	const log = "select key, value from log order by key, n"
	d.gets(log, "(ahead,1) (ahead,2) (level,1)")
	original.Terminate(t)

	Check(t, Run(Binary, "restore", file, "--data", restored.Dir))
	restored.Start(t)
	act := func(s subscription, action, body string) {
		restored.Insist(t, "POST", "/v1/subscriptions/"+s.name+"/"+action, body).Is(204)
	}
	ahead.host, level.host = restored, restored
	ahead.publish("ahead", 3)
	level.publish("level", 3)
	act(ahead, "resume", "")
	act(level, "resume", "")
	ahead.reaches(`{"status":"failing"}`, "after the backup", "rewind")
	level.catchesUp()

	d.exec("delete from log where key = 'ahead'")
	act(ahead, "rewind", `{"to":"start"}`)
	d.gets(log, "(ahead,1) (ahead,3) (level,1) (level,3)")
}
