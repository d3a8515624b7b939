package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
)

// Settings are a type's: the host's defaults, then the module's, then the operator's.
type Settings struct {
	OnFailure  string   `json:"on_failure"`
	RetryAfter []string `json:"retry_after"`
	// MaxMailbox is the depth at which callers outside get 429. Actors never do.
	MaxMailbox uint64 `json:"max_mailbox"`
	// MaxRate is how many commands a second each host takes from callers outside. Zero is no limit.
	MaxRate float64 `json:"max_rate,omitzero"`
	// Fuel bounds one operation, in about Wasm instructions.
	Fuel int64 `json:"fuel"`
	// MemoryMB bounds one instance, which holds many actors.
	MemoryMB int64 `json:"memory_mb"`
	// Indexes are the fields of the state that actors can be found by.
	Indexes []string `json:"indexes"`
	// KeepEvents is how many of its last events an actor keeps at least, or "all".
	KeepEvents jsontext.Value `json:"keep_events,omitzero"`
	// ExpireAfter is how long an actor that has stopped itself is kept, or "never".
	ExpireAfter *string `json:"expire_after,omitzero"`

	Directive abi.Directive `json:"-"` // OnFailure, parsed.
	Ladder    []int64       `json:"-"` // RetryAfter, in milliseconds.
	Keep      uint64        `json:"-"` // KeepEvents, or zero for all.
	Expiry    int64         `json:"-"` // ExpireAfter in milliseconds, or zero for never.
}

const (
	maxLadder   = 100
	maxIndexes  = 16
	minFuel     = 1e6
	maxFuel     = 1e12
	minMemoryMB = 16
	maxMemoryMB = 2048
	minRate     = 0.001
	maxRate     = 1e9
)

var directives = map[string]abi.Directive{
	"restart": abi.Restart, "resume": abi.Resume, "stop": abi.Stop, "escalate": abi.Escalate,
}

// choices is settings as given: only those that were chosen.
type choices map[string]jsontext.Value

// with lays a JSON merge patch over c. A null takes a choice back.
func (c choices) with(patch []byte) (choices, error) {
	var changes choices
	if len(patch) > 0 {
		if err := json.Unmarshal(patch, &changes); err != nil {
			return nil, errors.New(`settings must be a JSON object, such as {"on_failure":"stop"}`)
		}
	}
	merged := choices{}
	maps.Copy(merged, c)
	for name, value := range changes {
		if merged[name] = value; value.Kind() == 'n' && new(Settings).fields()[name] != nil {
			delete(merged, name)
		}
	}
	return merged, nil
}

func (s *Settings) fields() map[string]any {
	return map[string]any{
		"on_failure": &s.OnFailure, "retry_after": &s.RetryAfter,
		"max_mailbox": &s.MaxMailbox, "fuel": &s.Fuel, "memory_mb": &s.MemoryMB, "indexes": &s.Indexes,
		"max_rate": &s.MaxRate, "keep_events": &s.KeepEvents, "expire_after": &s.ExpireAfter,
	}
}

// DefaultSettings are those of a type for which nobody has chosen any.
func DefaultSettings() *Settings {
	s, _ := resolve() // The defaults are valid.
	return &s
}

func resolve(layers ...choices) (Settings, error) {
	s := Settings{
		OnFailure: "restart",
		RetryAfter: []string{
			"1s", "5s", "10s", "30s", "1m", "2m", "3m", "4m", "5m", "6m", "8m", "10m", "20m", "30m", "1h", "2h",
		},
		MaxMailbox: 10_000_000,
		Fuel:       10_000_000_000,
		MemoryMB:   256,
	}
	fields := s.fields()
	for _, layer := range layers {
		for name, value := range layer {
			if fields[name] == nil {
				return s, fmt.Errorf("there is no setting %q; there are %q", name, slices.Sorted(maps.Keys(fields)))
			}
			if value.Kind() == '0' { // So that 1e9 is a whole number.
				value = value.Clone()
				_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // It was read as valid.
			}
			if err := json.Unmarshal(value, fields[name]); err != nil {
				now, _ := json.Marshal(fields[name])
				switch name {
				case "indexes":
					now = []byte(`["customer","status"]`)
				case "expire_after":
					now = []byte(`"720h"`)
				}
				return s, fmt.Errorf("%s cannot be %.200s; give a value like %s", name, value, now)
			}
		}
	}
	return s, s.parse()
}

func (s *Settings) parse() (err error) {
	switch s.Directive = directives[s.OnFailure]; {
	case s.Directive == 0:
		return fmt.Errorf("on_failure is %q, and must be restart, resume, stop or escalate", s.OnFailure)
	case len(s.Indexes) > maxIndexes:
		return fmt.Errorf("indexes has %d fields, and may have %d", len(s.Indexes), maxIndexes)
	case s.MaxMailbox == 0:
		return fmt.Errorf("max_mailbox is %d, and must be at least 1", s.MaxMailbox)
	case s.Fuel < minFuel || s.Fuel > maxFuel:
		return fmt.Errorf("fuel is %d, and must be from %d to %d", s.Fuel, int64(minFuel), int64(maxFuel))
	case s.MemoryMB < minMemoryMB || s.MemoryMB > maxMemoryMB:
		return fmt.Errorf("memory_mb is %d, and must be from %d to %d", s.MemoryMB, minMemoryMB, maxMemoryMB)
	}
	for _, path := range s.Indexes {
		if err := field.Check(path); err != nil {
			return fmt.Errorf("indexes: %w", err)
		}
	}
	s.Ladder, err = parseLadder(s.RetryAfter)
	return cmp.Or(err, s.parseRetention(), CheckRate(s.MaxRate))
}

// CheckRate checks a type's or a token's max_rate.
func CheckRate(perSecond float64) error {
	if perSecond != 0 && (perSecond < minRate || perSecond > maxRate) {
		return fmt.Errorf("max_rate is %v, and must be from %v to %d a second, or 0 for no limit", perSecond, minRate, int(maxRate))
	}
	return nil
}

func parseLadder(steps []string) (millis []int64, _ error) {
	if len(steps) > maxLadder {
		return nil, fmt.Errorf("retry_after has %d steps, and may have %d", len(steps), maxLadder)
	}
	for _, step := range steps {
		d, err := schedule.ParseDuration(step)
		if err != nil {
			return nil, fmt.Errorf("retry_after: %w", err)
		}
		millis = append(millis, schedule.Millis(d))
	}
	return millis, nil
}
