package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/store/entry"
)

// ByRestore says that a restore paused something, so that a copy does not act in the original's place.
const ByRestore = "restore"

// restoredSetting tells a restored copy's work from what its original did after the backup.
const restoredSetting = ClusterSetting + "restored"

// SetRestored returns the entry that notes the time of a restore.
func SetRestored(at int64) *entry.Setting {
	return &entry.Setting{Name: restoredSetting, Value: strconv.AppendInt(nil, at, 10)}
}

// Restored is when a control journal was last restored from a backup, or zero. c may be nil.
func (c *Catalog) Restored() (at int64) {
	if c != nil {
		at, _ = strconv.ParseInt(string(c.Settings[restoredSetting]), 10, 64) // With no setting it is zero.
	}
	return at
}

// Outbound names, in order, the subscriptions whose sinks are outside the host.
func (c *Catalog) Outbound() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Subscriptions)), func(name string) bool {
		return c.Subscriptions[name].Pull != nil || c.Subscriptions[name].Actor != nil
	})
}

// PauseRestored returns the entry that pauses a subscription for a restore, unless an operator already has.
func (c *Catalog) PauseRestored(name string) (*entry.Setting, error) {
	return c.change(name, func(s *Subscription) {
		if !s.Paused {
			s.Paused, s.PausedBy = true, ByRestore
		}
	})
}

// SourcePause is the part of a source's settings that says whether it runs.
type SourcePause struct {
	Paused   bool   `json:"paused,omitzero"`
	PausedBy string `json:"paused_by,omitzero"`
}

// PauseOfSource reads that part, of settings that may be nil.
func PauseOfSource(setting []byte) (pause SourcePause) {
	_ = json.Unmarshal(setting, &pause) // The source's status says what is wrong with them.
	return pause
}

// PauseSource returns the entry that replaces that part.
func (c *Catalog) PauseSource(name string, pause SourcePause) (*entry.Setting, error) {
	old, missing := c.Source(name)
	var fields map[string]jsontext.Value
	if err := cmp.Or(missing.Err(), json.Unmarshal(old, &fields)); err != nil {
		return nil, err
	}
	delete(fields, "paused")
	delete(fields, "paused_by")
	if pause.Paused {
		fields["paused"] = jsontext.Value("true")
	}
	if pause.PausedBy != "" {
		fields["paused_by"] = jsontext.Value(strconv.Quote(pause.PausedBy))
	}
	value, err := json.Marshal(fields, json.Deterministic(true))
	return SetSource(name, value), err
}

// PausedByRestore names, in order, what has not been resumed since a restore.
func (c *Catalog) PausedByRestore() (subscriptions, sources []string) {
	subscriptions = slices.DeleteFunc(c.Outbound(), func(name string) bool { return c.Subscriptions[name].PausedBy != ByRestore })
	sources = slices.DeleteFunc(slices.Sorted(maps.Keys(c.Sources)), func(name string) bool { return PauseOfSource(c.Sources[name]).PausedBy != ByRestore })
	return subscriptions, sources
}
