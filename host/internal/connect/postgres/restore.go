package postgres

import (
	"context"
	"errors"
)

// A slot whose cursor has been checked since a restore has a second row: at -1-slot, with the restore's time as its offset.
const (
	findAhead = `select exists (select from ` + cursorTable + ` c
		where subscription = $1 and slot >= $2 and slot < $3 and epoch = $5 and "offset" >= $6
		and not exists (select from ` + cursorTable + ` where subscription = $1 and slot = -1 - c.slot and "offset" = $4))`
	markChecked = `insert into ` + cursorTable + ` select $1, -1 - slot, 0, $4 from generate_series($2::integer, $3::integer - 1) slot
		on conflict (subscription, slot) do update set "offset" = excluded."offset" where ` + cursorTable + `."offset" <> excluded."offset"`
)

var errAhead = errors.New("the database has entries from after the backup that this host was restored from, and would pass over as many new ones; " +
	"pause the subscription, empty its tables, rewind it to start, and resume it")

// checkRestore refuses cursors that a restored host's original raised after the backup.
func (c *cursors) checkRestore(ctx context.Context) error {
	r := c.Restore
	if r == nil {
		return nil
	}
	lo, hi, ahead := int32(r.Slots.Lo), int32(r.Slots.Hi), false
	err := c.conn.QueryRow(ctx, findAhead, c.Subscription, lo, hi, r.Time, int64(c.Epoch), int64(r.Own)).Scan(&ahead)
	if ahead {
		return errAhead
	} else if err == nil {
		_, err = c.conn.Exec(ctx, markChecked, c.Subscription, lo, hi, r.Time)
	}
	return explain("comparing the cursors with the backup", err)
}
