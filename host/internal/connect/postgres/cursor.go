package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

// A row for each slot stays exact when a partition splits. Its place is that of the last entry applied.
const (
	cursorTable   = "wasmactor_cursors"
	cursorColumns = `subscription text, slot integer, epoch bigint not null, "offset" bigint not null, primary key (subscription, slot)`
)

var errLost = errors.New("the database has lost entries that it had committed, as after a failover to a standby that was behind, or a restore; " +
	"rewind the subscription to start, after emptying the tables of a read model, or pause and resume it to go on without them")

// cursors frames each delivery's transaction.
type cursors struct {
	*session
	sink.Target
	last                                    *witness
	begin, settle, add, lock, raise, commit prepared
}

// witness is a cursor as the last commit left it. A database that has that commit has all before it.
type witness struct {
	slot   int32
	offset int64 // Negative before any commit.
}

func newCursors(ctx context.Context, s *session, target sink.Target, last *witness) (_ *cursors, err error) {
	if err := s.ensure(ctx, cursorTable, cursorColumns); err != nil {
		return nil, err
	}
	c := &cursors{session: s, Target: target, last: last}
	for _, each := range []struct {
		into       *prepared
		label, sql string
	}{
		{&c.begin, "beginning", "begin isolation level read committed"},
		// A frozen owner must not keep its locks, and a commit that is acknowledged must outlast a crash.
		{&c.settle, "beginning", `select set_config('idle_in_transaction_session_timeout', '15s', true), set_config('lock_timeout', '30s', true),
			set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`},
		{&c.add, "adding cursors", "insert into " + cursorTable + ` select $1, unnest($2::integer[]), 0, -1 on conflict do nothing`},
		{&c.lock, "locking the cursors", `select slot, epoch, "offset" from ` + cursorTable + " where subscription = $1 and slot = any($2) order by slot for update"},
		{&c.raise, "raising the cursors", "update " + cursorTable + ` set epoch = $3, "offset" = ($4::bigint[])[array_position($2::integer[], slot)]
			where subscription = $1 and slot = any($2)`},
		{&c.commit, "committing", "commit"},
	} {
		if *each.into, err = s.prepare(ctx, each.label, each.sql); err != nil {
			return nil, err
		}
	}
	var latest int64
	if err := s.conn.QueryRow(ctx, "select coalesce(max(epoch), 0) from "+cursorTable+" where subscription = $1", c.Subscription).Scan(&latest); err != nil {
		return nil, explain("reading the cursors", err)
	}
	if err := c.checkEpoch(latest); err != nil {
		return nil, err
	}
	return c, c.checkRestore(ctx)
}

func (c *cursors) checkEpoch(stored int64) error {
	if stored > int64(c.Epoch) {
		return fmt.Errorf("the table %s is at a later rewind of a subscription %q; if that is another cluster's, choose another name, "+
			"and if this host's data was restored or reset, delete that subscription's rows", cursorTable, c.Subscription)
	}
	return nil
}

// once commits what queue adds for the entries that have not been applied, together with their cursors.
func (c *cursors) once(ctx context.Context, entries []feed.Entry, queue func([]*feed.Entry)) error {
	applied := make(map[int32]int64, len(entries))
	for i := range entries {
		applied[int32(entries[i].ID.Slot())] = -1
	}
	if c.last.offset >= 0 {
		applied[c.last.slot] = -1
	}
	slots := slices.Sorted(maps.Keys(applied)) // Rivals lock them in the same order.
	if err := c.read(ctx, slots, applied); err != nil {
		return err
	}
	if c.last.offset >= 0 && applied[c.last.slot] < c.last.offset {
		return errLost
	}
	fresh := make([]*feed.Entry, 0, len(entries))
	for i := range entries {
		if e, slot := &entries[i], int32(entries[i].ID.Slot()); int64(e.Offset) > applied[slot] {
			fresh, applied[slot] = append(fresh, e), int64(e.Offset)
		}
	}
	if len(fresh) > 0 {
		offsets := make([]int64, len(slots))
		for i, slot := range slots {
			offsets[i] = applied[slot]
		}
		queue(fresh)
		c.queue(c.raise, c.Subscription, slots, int64(c.Epoch), offsets)
	}
	c.queue(c.commit)
	if err := c.send(ctx, nil); err != nil || len(fresh) == 0 {
		return err
	}
	newest := fresh[len(fresh)-1]
	*c.last = witness{int32(newest.ID.Slot()), int64(newest.Offset)}
	return nil
}

// read begins the transaction, and locks the slots' cursors.
func (c *cursors) read(ctx context.Context, slots []int32, applied map[int32]int64) error {
	c.queue(c.begin)
	c.queue(c.settle)
	c.queue(c.add, c.Subscription, slots)
	c.queue(c.lock, c.Subscription, slots)
	var latest int64
	locked := 0
	if err := c.send(ctx, func(label string, row [][]byte) {
		if label != c.lock.label {
			return
		}
		slot, epoch, offset := integer(row[0]), integer(row[1]), integer(row[2])
		if locked, latest = locked+1, max(latest, epoch); epoch == int64(c.Epoch) {
			applied[int32(slot)] = offset
		}
	}); err != nil {
		return err
	}
	if locked != len(slots) {
		return fmt.Errorf("rows of %s were deleted during a delivery", cursorTable)
	}
	return c.checkEpoch(latest)
}

func integer(text []byte) int64 {
	n, _ := strconv.ParseInt(string(text), 10, 64) // The columns are integers, and not null.
	return n
}
