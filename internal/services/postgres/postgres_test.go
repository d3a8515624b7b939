package postgres_test

import (
	"errors"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wasmactor/wasmactor/internal/services/postgres"
)

func TestACommitOutlastsAKill(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	s, err := postgres.Start(ctx, postgres.Config{})
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Skip(err)
	}
	check(err)
	defer s.Close()
	conn, err := pgx.Connect(ctx, s.URL())
	check(err)
	_, err = conn.Exec(ctx, "create table kept as select 7 as n")
	check(err)

	s.Kill()
	if _, err := pgx.Connect(ctx, s.URL()); err == nil {
		t.Fatal("a killed server answers")
	}
	check(s.Restart(ctx))
	conn, err = pgx.Connect(ctx, s.URL())
	check(err)
	var n int
	if check(conn.QueryRow(ctx, "select n from kept").Scan(&n)); n != 7 {
		t.Fatalf("got %d, want 7", n)
	}
	check(s.Close())
	if _, err := os.Stat(s.Dir); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("its folder is left: %v", err)
	}
}
