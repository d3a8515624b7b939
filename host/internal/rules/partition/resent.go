package partition

import "github.com/wasmactor/wasmactor/host/internal/rules/problem"

// An earlier owner may have accepted any part of a chain that is resent, and its answers are lost.

// kept reports whether r is resent and already accepted.
func (p *Partition) kept(r *Request) bool {
	if !r.Resent {
		return false
	}
	m := p.state.Message(r.Message.ID)
	return m != nil && m.Fingerprint == r.Message.Fingerprint && m.Command == r.Message.Command
}

// unlessKept replaces a refusal that would be untrue, and would make its caller send the message twice.
func (p *Partition) unlessKept(r *Request, refusal *problem.Problem) *problem.Problem {
	if p.kept(r) {
		return unanswered(r)
	}
	return refusal
}

// refuseOvertaken keeps a line that the earlier owner refused from being accepted behind a
// later one. A keyed line proves nothing, since another request may have stored it.
func (p *Partition) refuseOvertaken(first *Request) {
	for r := first.Next; r != nil; r = r.Next {
		if r.Message.Key != "" || !p.kept(r) {
			continue
		}
		for ; first != r; first = first.Next {
			if first.Refusal == nil {
				first.Refusal = problem.New(problem.Conflict, "overtaken",
					"not accepted: it was refused just before a failover, and a later line for %s was accepted; send it again if it is still wanted", r.Message.To)
			}
		}
	}
}
