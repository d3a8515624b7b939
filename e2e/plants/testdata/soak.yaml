- name: an actor sink delivers twice
  edits:
    - file: host/internal/rules/partition/forward.go
      old: "p.send(signal{Kind: entry.SignalMail, From: from, To: to, Mail: m})"
      new: |
        again := *m
        again.ID = p.IDs.Mint(to)
        p.send(signal{Kind: entry.SignalMail, From: from, To: to, Mail: m})
        p.send(signal{Kind: entry.SignalMail, From: from, To: to, Mail: &again})
  package: e2e/cluster
  test: TestSoak
  says: arrived twice
- name: each fetch leaks a goroutine
  edits:
    - file: host/internal/node/engine/outbound.go
      old: func (s *Session) fetch(f partition.Fetch) {
      new: |
        func (s *Session) fetch(f partition.Fetch) {
        go func() { select {} }()
  package: e2e/cluster
  test: TestSoak
  flags: [-for, 2m, -timeout, "0"]
  says: goroutines in .*fetch.* has grown
- name: each takeover leaks a buffer
  edits:
    - file: host/internal/node/engine/session.go
      old: e.Metrics.Terms.Add(1)
      new: |
        e.Metrics.Terms.Add(1)
        leaked <- make([]byte, 4<<20)
    - file: host/internal/node/engine/leak.go
      new: |
        package engine
        var leaked = make(chan []byte, 1000)
  package: e2e/cluster
  test: TestSoak
  flags: [-for, 2m, -timeout, "0"]
  says: heap MiB from engine.*Own.* has grown

- name: tokens keep a wrong clock's time
  edits:
    - file: host/internal/node/cluster/clock.go
      old: if judged && !c.agreed && lower.Abs() > maxSkew {
      new: if false {
  package: e2e/cluster
  test: TestPromisesHoldThroughFaults/clocks
  says: a token for an hour has
