package admission

import (
	"fmt"
	"slices"

	"github.com/wasmactor/wasmactor/store/datadir"
)

// minFounders is as many hosts as each stream has copies.
const minFounders = 3

// view is all that a waiting host knows at one moment.
type view struct {
	own     Card
	dir     string
	replies []reply
	callers []Card // They need not be among its peers.
}

// verdict is what to do about a view.
type verdict struct {
	refusal string              // Why to exit.
	found   *datadir.Membership // A cluster for which to draw an id.
	adopt   *datadir.Membership // A cluster to join.
	fellows []Card              // Hosts to learn from.
	admit   bool
	waits   []string // Why not yet.
	sees    []string
}

// peers returns one reply for each other host that is listed, as far as can be told.
func (v view) peers() (peers []reply) {
	for _, r := range v.replies {
		same := func(other reply) bool { return other.card.Nonce == r.card.Nonce }
		if r.card.Nonce == "" || r.card.Nonce != v.own.Nonce && !slices.ContainsFunc(peers, same) {
			peers = append(peers, r)
		}
	}
	return peers
}

func (v view) addresses() (addresses []string) {
	for _, r := range v.peers() {
		addresses = append(addresses, r.address)
	}
	if len(addresses) == 0 { // It was admitted by a caller, and NATS insists on a route.
		return []string{v.replies[0].address}
	}
	return addresses
}

func (v view) judge() verdict {
	var out verdict
	var listed []Card // The peers that answered.
	peers, blocked := v.peers(), false
	if len(peers) == 0 {
		return verdict{refusal: "--peers names no other host; list the cluster addresses of the others"}
	}
	for _, r := range peers {
		switch {
		case r.outcome != answered:
			out.waits = append(out.waits, r.trouble(v.dir))
		case r.card.Namesake == Alive, r.card.Name == v.own.Name && r.card.senior(v.own):
			return verdict{refusal: duplicate(v.own.Name, "the peer "+r.address)}
		case r.card.Name == v.own.Name:
			out.waits = append(out.waits, fmt.Sprintf("the peer %s has a duplicate of this host's name, %q; give it another --name", r.address, v.own.Name))
		case r.card.Namesake == Silent:
			blocked = true
			out.waits = append(out.waits, fmt.Sprintf("the peer %s still knows another host named %q; waiting until that one is gone", r.address, v.own.Name))
		default:
			listed = append(listed, r.card)
		}
	}
	others := slices.Clone(listed)
	for _, card := range v.callers {
		known := slices.ContainsFunc(others, func(other Card) bool { return other.Nonce == card.Nonce })
		switch {
		case known || card.Nonce == v.own.Nonce || card.foreign(v.own):
		case card.Name != v.own.Name:
			others = append(others, card)
		case card.senior(v.own):
			return verdict{refusal: duplicate(v.own.Name, "that host itself")}
		}
	}
	if r, odd := oddOneOut(peers); odd && !blocked && len(others) == 0 {
		return verdict{refusal: r.trouble(v.dir)}
	}
	complete := len(listed) == len(peers)
	if complete {
		out.sees = []string{v.own.Nonce}
		for _, card := range listed {
			out.sees = append(out.sees, card.Nonce)
		}
		slices.Sort(out.sees)
	}
	switch {
	case blocked:
	case v.own.Cluster.ID != "":
		v.rejoin(&out, others, peers)
	case slices.ContainsFunc(others, func(c Card) bool { return c.Cluster.ID != "" }):
		v.join(&out, listed, complete)
	default:
		v.found(&out, listed, complete)
	}
	return out
}

// oddOneOut finds a peer whose disagreement shows that this host is the wrong
// one: it is in a working cluster, or most of the hosts disagree.
func oddOneOut(peers []reply) (reply, bool) {
	against := slices.DeleteFunc(slices.Clone(peers), func(r reply) bool { return !r.disagrees() })
	for _, r := range against {
		if r.card.Quorate || len(against) > (len(peers)+1)/2 {
			return r, true
		}
	}
	return reply{}, false
}

// rejoin admits a host that has been in a cluster, once it meets another of it.
func (v view) rejoin(out *verdict, others []Card, peers []reply) {
	for _, card := range others {
		if card.Cluster.ID == v.own.Cluster.ID && !removed(v.own.Cluster, card.Name, card.Cluster.Joined) {
			out.fellows = append(out.fellows, card)
		}
	}
	if out.admit = len(out.fellows) > 0; !out.admit {
		out.waits = append(out.waits, "waiting for another host of this directory's cluster")
	}
	if r, odd := oddOneOut(peers); odd && !out.admit && r.outcome == otherCluster {
		out.refusal = r.trouble(v.dir)
	}
}

// join gives an empty directory to a cluster that has an id. It takes the word
// of a working cluster, or else of all its peers, one of which could be a stray.
func (v view) join(out *verdict, listed []Card, complete bool) {
	if v.own.Imports {
		out.refusal = fmt.Sprintf("the data directory %s was converted from a standalone host's, but its peers already are a cluster; "+
			"its data is intact; start it with peers whose directories are empty, or join this cluster with an empty directory", v.dir)
		return
	}
	members := slices.DeleteFunc(slices.Clone(listed), func(c Card) bool { return c.Cluster.ID == "" })
	witness := slices.IndexFunc(members, func(c Card) bool { return c.Quorate })
	if witness < 0 && complete && len(members) > 0 && !slices.ContainsFunc(members, members[0].foreign) {
		witness = 0
	}
	if witness < 0 {
		out.waits = append(out.waits, "this host's directory is empty; waiting for a working cluster, or for all its peers to agree on one")
		return
	}
	m := members[witness].Cluster
	members = slices.DeleteFunc(members, members[witness].foreign)
	for _, card := range members {
		m.Founded = m.Founded || card.Cluster.Founded
		if len(card.Cluster.Removed) > len(m.Removed) {
			m.Removed = card.Cluster.Removed
		}
	}
	m.Joined = len(m.Removed)
	switch {
	case !m.Founded && m.Importer == v.own.Name:
		out.refusal = fmt.Sprintf("the cluster is being founded with this host's standalone data, which %s does not hold; "+
			"start it on the converted directory, or start every host again on an empty one", v.dir)
	case !m.Founded && !slices.Contains(m.Hosts[:min(m.Founders, len(m.Hosts))], v.own.Name):
		out.waits = append(out.waits, "waiting for the cluster's first hosts to found it")
	default:
		out.adopt, out.fellows, out.admit = &m, members, true
	}
}

// found picks one host to draw the id, among hosts that all list just each
// other. Were that not asked, two overlapping groups could each draw one.
func (v view) found(out *verdict, listed []Card, complete bool) {
	m := datadir.Membership{Hosts: []string{v.own.Name}}
	for _, card := range listed {
		if card.Imports && v.own.Imports && card.senior(v.own) {
			out.refusal = fmt.Sprintf("both this host and %q have directories converted from standalone hosts', and a cluster can take over only one; "+
				"the data in %s is intact; start this host with an empty directory", card.Name, v.dir)
			return
		}
		m.Hosts = append(m.Hosts, card.Name)
	}
	slices.Sort(m.Hosts)
	m.Hosts = slices.Compact(m.Hosts)
	m.Founders = len(m.Hosts)
	switch {
	case !complete:
		out.waits = append(out.waits, "waiting to found the cluster, which takes every host in --peers")
	case m.Founders < minFounders:
		out.waits = append(out.waits, fmt.Sprintf("a cluster is founded by at least %d hosts, and --peers leads only to %q; list the others too", minFounders, m.Hosts))
	case m.Founders != len(out.sees) || slices.ContainsFunc(listed, func(c Card) bool { return !slices.Equal(c.Sees, out.sees) }):
		out.waits = append(out.waits, fmt.Sprintf("waiting to found the cluster until %q all reach each other; at the first start, give them the same --peers", m.Hosts))
	case slices.ContainsFunc(listed, func(c Card) bool { return c.Imports }):
	case v.own.Imports:
		m.Importer = v.own.Name
		out.found = &m
	case m.Hosts[0] == v.own.Name:
		out.found = &m
	}
}
