// Package compact tests through the real binary that a compaction leaves nothing erased or expired in any host's files.
package compact
