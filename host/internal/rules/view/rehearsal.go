package view

import "github.com/wasmactor/wasmactor/host/internal/rules/field"

// samplesShown is how many actors that differ are shown, and as many that fail.
const samplesShown = 10

// Rehearsal is what a module would make of a type's actors.
type Rehearsal struct {
	Actors    uint64   `json:"actors"`
	Identical uint64   `json:"identical"`
	Different uint64   `json:"different"`
	Failed    uint64   `json:"failed"`
	Events    uint64   `json:"events"`
	Samples   []Sample `json:"samples"`
	// Refusal is why a deploy would get 409.
	Refusal string `json:"refusal,omitzero"`
}

// Sample is an actor that differs or fails.
type Sample struct {
	ID          string             `json:"id"`
	Seq         uint64             `json:"seq"`
	Differences []field.Difference `json:"differences,omitzero"`
	Error       *Error             `json:"error,omitzero"`
}

// Show adds a sample, unless there are enough of its kind.
func (r *Rehearsal) Show(s Sample) {
	alike := 0
	for _, shown := range r.Samples {
		if (shown.Error == nil) == (s.Error == nil) {
			alike++
		}
	}
	if alike < samplesShown {
		r.Samples = append(r.Samples, s)
	}
}

// Add takes in another part.
func (r *Rehearsal) Add(part Rehearsal) {
	r.Actors, r.Events = r.Actors+part.Actors, r.Events+part.Events
	r.Identical, r.Different, r.Failed = r.Identical+part.Identical, r.Different+part.Different, r.Failed+part.Failed
	for _, s := range part.Samples {
		r.Show(s)
	}
}

// Export is the first line of an actor's exported history. Its events follow, up to Seq.
type Export struct {
	Address
	Version     uint32 `json:"version"`
	Seq         uint64 `json:"seq"`
	Incarnation uint64 `json:"-" cbor:"Incarnation"`
	// Snapshot stands for the first events of a history that has been trimmed.
	Snapshot Snapshot `json:"snapshot,omitzero"`
}

// Snapshot is an actor's state after Seq events, as its module wrote it.
type Snapshot struct {
	Seq    uint64 `json:"seq"`
	Format uint64 `json:"format,string"`
	Data   []byte `json:"data"`
}
