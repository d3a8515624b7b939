package journal

import "slices"

// Hosts names those with a copy of the stream, up or down, if this is one of a cluster's. It may wait for the disk.
func (st *Stream) Hosts() (names []string) {
	if node := st.node(); node != nil {
		for _, id := range node.PeerNames() {
			names = append(names, st.server.cluster.nameOf(id))
		}
	}
	slices.Sort(names)
	return names
}
