// Package backups makes backups on a schedule, to S3-compatible storage.
//
// The control journal holds each schedule and how it stands, and its owner runs them. The bucket
// alone says what an increment follows, so a new owner needs nothing from the last.
package backups

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/connect/certs"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/store/bucket"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	settingPrefix = catalog.ClusterSetting + "backup/"
	form          = `{"every":"1h","s3":{"endpoint":"https://HOST","bucket":"…","access_key":"…","secret_key":"…"}}`
	// maxCount bounds full_every and keep, and so a listing.
	maxCount = 1000
)

// Definition is a schedule as its user gives it.
type Definition struct {
	Every string        `json:"every,omitzero"`
	Cron  string        `json:"cron,omitzero"`
	Zone  string        `json:"zone,omitzero"`
	S3    bucket.Config `json:"s3"`
	// FullEvery is how many backups a chain has, and Keep how many chains there are.
	FullEvery int `json:"full_every"`
	Keep      int `json:"keep"`
}

func parse(text []byte) (Definition, error) {
	d := Definition{FullEvery: 24, Keep: 7}
	if err := sink.Decode(text, &d, form); err != nil {
		return d, err
	}
	if d.FullEvery < 1 || d.FullEvery > maxCount || d.Keep < 1 || d.Keep > maxCount {
		return d, fmt.Errorf(`"full_every" and "keep" must be from 1 to %d`, maxCount)
	}
	if _, err := d.after(time.Now().UnixMilli()); err != nil {
		return d, err
	}
	_, err := bucket.Open(d.S3)
	return d, err
}

// after returns when a backup follows one that began at a time.
func (d *Definition) after(began int64) (int64, error) {
	if (d.Every == "") == (d.Cron == "") || d.Zone != "" && d.Cron == "" {
		return 0, errors.New(`give either "every", such as "1h", or "cron", such as "30 2 * * *", with a "zone" if wanted`)
	}
	if d.Cron != "" {
		return schedule.NextCron(d.Cron, d.Zone, began)
	}
	every, err := schedule.ParseDuration(d.Every)
	if err == nil && every < time.Second {
		err = errors.New(`"every" must be at least 1s`)
	}
	return began + schedule.Millis(every), err
}

// Made is a backup that is in the bucket.
type Made struct {
	Time    string `json:"time"`
	Address string `json:"address"`
	Full    bool   `json:"full"`
	Bytes   int64  `json:"bytes"`
}

// stored is what the control journal holds. Times are by its clock.
type stored struct {
	Definition
	Series string `json:"series"`
	Paused bool   `json:"paused,omitzero"`
	Next   int64  `json:"next"`
	// Asked counts the calls for a backup at once that none has answered yet.
	Asked     int    `json:"asked,omitzero"`
	AskedFull bool   `json:"asked_full,omitzero"`
	Began     int64  `json:"began,omitzero"` // Of the backup that is being made.
	Last      *Made  `json:"last,omitzero"`
	Error     string `json:"error,omitzero"`
}

func newSeries() string { return strings.ToLower(rand.Text()[:8]) }

func (s *stored) due(now int64) bool { return s.Asked > 0 || !s.Paused && s.Next <= now }

// load returns nil if there is no such schedule.
func load(setting []byte) (s *stored) {
	if json.Unmarshal(setting, &s) != nil {
		return nil
	}
	return s
}

// setting deletes the schedule if s is nil.
func (s *stored) setting(name string) *entry.Setting {
	e := &entry.Setting{Name: settingPrefix + name}
	if s != nil {
		e.Value, _ = json.Marshal(s) // Its text came as JSON, or has been made valid.
	}
	return e
}

// All returns each schedule's setting, by name.
func All(c *catalog.Catalog) map[string][]byte {
	all := map[string][]byte{}
	for name, setting := range c.Settings {
		if name, ok := strings.CutPrefix(name, settingPrefix); ok {
			all[name] = setting
		}
	}
	return all
}

// Restored returns a schedule as a restored copy has it: paused, and with chains of its own, so that it never prunes the original's.
func Restored(name string, setting []byte) *entry.Setting {
	return (&stored{Definition: load(setting).Definition, Series: newSeries(), Paused: true, Next: time.Now().UnixMilli()}).setting(name)
}

// View is a schedule without its credentials, and how it is doing.
type View struct {
	Name string `json:"name"`
	Definition
	Status      string `json:"status"`
	Paused      bool   `json:"paused"`
	Error       string `json:"error,omitzero"`
	LastSuccess *Made  `json:"last_success"`
	NextRun     string `json:"next_run,omitzero"`
}

// Describe shows a setting.
func Describe(name string, setting []byte) View {
	s := cmp.Or(load(setting), &stored{})
	v := View{Name: name, Definition: s.Definition, Status: "idle", Paused: s.Paused, Error: s.Error, LastSuccess: s.Last}
	v.S3 = bucket.Config{Endpoint: s.S3.Endpoint, Region: s.S3.Region, Bucket: s.S3.Bucket, Prefix: s.S3.Prefix, CA: certs.Shown(s.S3.CA)}
	switch {
	case s.Began > 0 || s.Asked > 0:
		v.Status = "running"
	case s.Paused:
		v.Status = "paused"
	case s.Error != "":
		v.Status = "failing"
	}
	if !s.Paused {
		v.NextRun = schedule.FormatTime(s.Next)
	}
	return v
}
