package actor

import "github.com/wasmactor/wasmactor/abi"

// Directive is what happens to an actor whose message has failed.
type Directive = abi.Directive

// The directives.
const (
	Restart  = abi.Restart  // Try the message again.
	Resume   = abi.Resume   // Make it a dead letter and go on.
	Stop     = abi.Stop     // Stop, keeping the mail.
	Escalate = abi.Escalate // Stop, and let the parent choose.
)

// directiveName is empty for a value that is not a directive.
func directiveName(d Directive) string {
	if d > Escalate {
		return ""
	}
	return [...]string{Restart: "restart", Resume: "resume", Stop: "stop", Escalate: "escalate"}[d]
}

const directiveProblem = "the directive must be actor.Restart, Resume, Stop or Escalate"
