package view

// Stats is the counters of the hosts that are up.
type Stats struct {
	Time          string      `json:"time"`
	LatencyBounds []float64   `json:"latency_bounds"` // In seconds.
	Hosts         []HostStats `json:"hosts"`
}

// HostStats counts from the host's start.
type HostStats struct {
	Name     string      `json:"name"`
	Started  string      `json:"started"`
	DiskFree uint64      `json:"disk_free_bytes"`
	DiskUsed uint64      `json:"disk_used_bytes"`
	Memory   uint64      `json:"memory_bytes"`
	Types    []TypeStats `json:"types"`
}

// TypeStats is one host's share of a type's work.
type TypeStats struct {
	Type         string `json:"type"`
	Turns        uint64 `json:"turns"` // With the rejected and the failed.
	Rejected     uint64 `json:"rejected"`
	Failed       uint64 `json:"failed"`
	DeadLettered uint64 `json:"dead_lettered"`
	Activations  uint64 `json:"activations"`
	Passivations uint64 `json:"passivations"`
	// LatencyCounts has the turns up to each bound and over the one before, and then the rest.
	LatencyCounts []uint64 `json:"latency_counts"`

	// These are as they stand now.
	Waiting     int64 `json:"waiting"`
	Stuck       int64 `json:"stuck"`
	Retrying    int64 `json:"retrying"`
	DeadLetters int64 `json:"dead_letters"`
}
