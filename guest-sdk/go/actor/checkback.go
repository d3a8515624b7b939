package actor

// CheckBack is the command by which the host asks about a prepared tell that
// is still undecided. The actor that the tell named replies with a [Verdict].
type CheckBack struct {
	MessageID string
	// Type, ID, Command and Body are those of the prepared tell.
	Type, ID, Command string
	Body              JSON
	IdempotencyKey    string // Empty if the tell had none.
}

// Verdict is the reply to a [CheckBack].
type Verdict struct{ Decision string }

// Commit is the verdict that releases the message.
func (CheckBack) Commit() Verdict { return Verdict{"commit"} }

// Cancel is the verdict that withdraws the message.
func (CheckBack) Cancel() Verdict { return Verdict{"cancel"} }

// Unknown is the verdict that has the host ask again later.
func (CheckBack) Unknown() Verdict { return Verdict{"unknown"} }
