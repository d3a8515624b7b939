package backups

import (
	"errors"
	"testing"
)

// Control journals hold this for ever.
func TestAStoredScheduleIsPinned(t *testing.T) {
	const pinned = `{"every":"1h","cron":"c","zone":"z","s3":{"endpoint":"e","region":"r","bucket":"b","prefix":"p","access_key":"a","secret_key":"s","session_token":"t","ca":"c"},` +
		`"full_every":2,"keep":3,"series":"x","paused":true,"next":4,"asked":5,"asked_full":true,"began":6,"last":{"time":"t","address":"a","full":true,"bytes":7},"error":"e"}`
	if got := load([]byte(pinned)).setting("n"); got.Name != "cluster/backup/n" || string(got.Value) != pinned {
		t.Errorf("%s is stored as %s", got.Name, got.Value)
	}
}

func TestWhenTheNextBackupIsDue(t *testing.T) {
	const began, hour = 1000, 3_600_000
	for name, tc := range map[string]struct {
		before    stored
		askedMore int
		ended     int64
		made      *Made
		want      int64
	}{
		"on time":            {stored{}, 0, 2000, &Made{}, began + hour},
		"asked for":          {stored{Next: 9000, Asked: 1}, 0, 2000, &Made{}, 9000},
		"asked again":        {stored{Next: 9000, Asked: 1}, 1, 2000, &Made{}, 9000},
		"longer than a turn": {stored{}, 0, 2 * hour, &Made{}, 3 * hour},
		"failed":             {stored{Asked: 1}, 0, 2000, nil, 7000},
		"failed again":       {stored{Error: "before"}, 0, 2000, nil, 62_000},
	} {
		s := tc.before
		s.Every, s.Began = "1h", began
		r := run{stored: s}
		s.Asked += tc.askedMore
		r.end(&s, tc.ended, tc.made, errors.New("cause"))
		if s.Next != tc.want || s.due(tc.ended) != (tc.askedMore > 0) {
			t.Errorf("%s: it is %+v, and the next should be at %d", name, s, tc.want)
		}
	}
}
