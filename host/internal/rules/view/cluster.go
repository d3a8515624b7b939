package view

// Cluster is the hosts, and the partitions that they divide.
type Cluster struct {
	Hosts      []Host      `json:"hosts"`
	Partitions []Partition `json:"partitions"`
}

// Host is a member of the cluster.
type Host struct {
	Name     string `json:"name"`
	Up       bool   `json:"up"`
	Draining bool   `json:"draining"`
	Removing bool   `json:"removing,omitzero"`
	Note     string `json:"note,omitzero"` // Why it may own nothing.
}

// Partition is a share of the actors.
type Partition struct {
	ID           int       `json:"id"`
	Owner        string    `json:"owner"`
	Epoch        uint64    `json:"epoch"`
	Term         uint64    `json:"term"`
	Actors       uint64    `json:"actors"`
	Lag          uint64    `json:"lag"`
	Share        float64   `json:"share"`
	JournalBytes uint64    `json:"journal_bytes"`
	Splitting    bool      `json:"splitting"`
	Replicas     []Replica `json:"replicas"`
}

// Replica is a copy of a partition on a host. One that is up has a lag: the records that it has yet to apply.
type Replica struct {
	Host string `json:"host"`
	Up   bool   `json:"up"`
	Lag  uint64 `json:"lag"`
}
