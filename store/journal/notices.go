package journal

import (
	"context"
	"slices"
	"sync"
	"time"
)

// What the journal must know of the cluster as a whole is kept beside the modules.
const (
	noticeSubjects = "cluster."
	foundedSubject = noticeSubjects + "founded" // The cluster's id, written last of all at its founding.
	removedSubject = noticeSubjects + "removed" // A host's name.
	noticeInterval = 500 * time.Millisecond
)

// notices follows the removals of hosts.
type notices struct {
	mu      sync.Mutex
	last    uint64
	removed []string
}

// read returns all the removals that can be seen just now, in order.
func (n *notices) read(ctx context.Context, st *Stream) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	for {
		m, err := st.find(ctx, query{removedSubject, n.last + 1})
		if err != nil {
			return slices.Clone(n.removed)
		}
		n.last, n.removed = m.seq, append(n.removed, string(m.data))
	}
}
