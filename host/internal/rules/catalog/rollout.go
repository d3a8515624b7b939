package catalog

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// shareSteps is how finely actors are divided.
const shareSteps = 10_000

// Rollout is a version that runs some of a type's actors. A larger share holds all those of a smaller one.
type Rollout struct {
	Version
	Share float64 `json:"share"` // In percent.
}

// Setting returns the entry that starts or changes r or, if it is nil, ends the type's rollout.
func (r *Rollout) Setting(typ string) (_ *entry.Setting, err error) {
	setting := &entry.Setting{Name: rolloutSetting + typ}
	if r != nil {
		setting.Value, err = json.Marshal(r)
	}
	return setting, err
}

// CheckShare checks a percentage.
func CheckShare(share float64) error {
	if !(share >= 100.0/shareSteps && share <= 100) {
		return fmt.Errorf("the share is %v, and must be a percentage from 0.01 to 100", share)
	}
	return nil
}

// withRollout returns t beside the rollout in the settings, if there is one.
func (c *Catalog) withRollout(t Type) (_ *Type, err error) {
	t.Next, t.Rollout, t.Lineup = nil, nil, Lineup{Current: t.Version}
	text := c.Settings[rolloutSetting+t.Name]
	if text == nil {
		return &t, nil
	}
	if err = json.Unmarshal(text, &t.Rollout); err != nil {
		return nil, err
	}
	t.Lineup.Next, t.Lineup.steps = t.Rollout.Version.Version, uint64(t.Rollout.Share*shareSteps/100+0.5)
	if t.Next, err = t.Candidate(t.Rollout.Deploy(t.Name)); err == nil {
		t.Next.Lineup = t.Lineup
	}
	return &t, err
}

// Lineup changes whenever some actor of a type gets other code.
type Lineup struct {
	Current, Next uint32
	steps         uint64
}

// For returns the version that runs an actor, or nil for a nil type.
func (t *Type) For(actor abi.Address) *Type {
	if t != nil && t.Next != nil && entry.Hash(actor)%shareSteps < t.Lineup.steps {
		return t.Next
	}
	return t
}

// Running returns the current version, and the one that is being rolled out.
func (t *Type) Running() []*Type {
	if t.Next != nil {
		return []*Type{t, t.Next}
	}
	return []*Type{t}
}
