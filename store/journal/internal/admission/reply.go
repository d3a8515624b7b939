package admission

import "fmt"

// outcome is how a greeting went.
type outcome int

const (
	pending outcome = iota
	answered
	unreachable
	// The rest are disagreements, in which either side may be the wrong one.
	wrongSecret
	otherCluster
	plainHere
	plainThere
	untrustedHere
	untrustedThere
)

// reply is the last that was heard from one of the peers' addresses.
type reply struct {
	address string
	outcome outcome
	card    Card
	err     error
}

func (r reply) disagrees() bool { return r.outcome >= wrongSecret }

// trouble says what is wrong, for the operator of the host that keeps its data in dir.
func (r reply) trouble(dir string) string {
	peer := "the peer " + r.address
	switch r.outcome {
	case wrongSecret:
		return peer + " has another secret; give every host the same WASMACTOR_CLUSTER_SECRET"
	case otherCluster:
		return fmt.Sprintf("the data directory %s belongs to another cluster than %s (%q) does; nothing was deleted; "+
			"correct --data or --peers, or join that cluster with an empty directory", dir, peer, r.card.Name)
	case plainHere:
		return peer + " uses TLS and this host does not; give every host a certificate, its key and the authority's, or none"
	case plainThere:
		return peer + " does not use TLS and this host does; give every host a certificate, its key and the authority's, or none"
	case untrustedHere:
		return fmt.Sprintf("%s does not accept this host's TLS certificate (%v); "+
			"use one from the authority that it trusts, valid for both servers and clients", peer, r.err)
	case untrustedThere:
		return fmt.Sprintf("this host does not trust the TLS certificate of %s (%v); "+
			"give every host the same authority, and a certificate from it that names the host's address", peer, r.err)
	case unreachable:
		return fmt.Sprintf("%s is unreachable (%v); still trying; check that it runs, and that --peers has its cluster address", peer, r.err)
	}
	return peer + " has yet to answer"
}

func duplicate(name, witness string) string {
	return fmt.Sprintf("duplicate name: another host is already running as %q, says %s; give this one another --name, or stop that one", name, witness)
}
