package journal

// Silence stops the server's Raft groups where they stand, as a kill would.
func (s *Server) Silence() {
	for _, node := range s.groups() {
		node.Stop()
		node.WaitForStop()
	}
}

// Terms sums the terms of every group, which only an election raises.
func (s *Server) Terms() (sum uint64) {
	for _, node := range s.groups() {
		sum += node.Term()
	}
	return sum
}

// LeadsCluster reports whether the host is the one that assigns streams.
func (s *Server) LeadsCluster() bool { return s.meta().Leader() }

// LeadsAny reports whether the host leads any group.
func (s *Server) LeadsAny() (leads bool) {
	for _, node := range s.groups() {
		leads = leads || node.Leader()
	}
	return leads
}

// SilenceStream does so to one stream.
func (s *Server) SilenceStream(name string) {
	node := s.Stream(name).node()
	node.Stop()
	node.WaitForStop()
}
