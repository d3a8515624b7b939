# Each name starts with the number of its promise in docs/guarantees.md.

- name: 1 answers leave while the append is under way
  edits:
    - file: host/internal/node/engine/commit.go
      old: began := time.Now()
      new: began := time.Now(); for _, t := range c.Tickets { t.Release() }; c.Tickets = nil
  package: e2e
  test: TestNoAnswerLeavesBeforeItsFsyncReturns
  says: left after

- name: 2 feeds are stirred before the append
  edits:
    - file: host/internal/node/engine/commit.go
      old: began := time.Now()
      new: began := time.Now(); s.durable.Store(c.Position); s.listeners.wake(c.Stirred)
  package: e2e
  test: TestNoFeedOrCallShowsATurnBeforeItsFsyncReturns
  says: left after

- name: 2 sends wait in memory for the commit after their turn
  edits:
    - file: host/internal/rules/partition/effect.go
      old: "	c.p.sendMail(m)\n}\n\n// after"
      new: "	c.p.unsent = append(c.p.unsent, m)\n}\n\n// after"
    - file: host/internal/rules/partition/partition.go
      old: signals []signal
      new: signals []signal; unsent []*entry.Message
    - file: host/internal/rules/partition/commit.go
      old: "\treturn c\n"
      new: for _, m := range p.unsent { p.sendMail(m) }; p.unsent = nil; p.settle(); return c
  package: e2e
  test: TestTransfersThroughKillsLeaveEveryBalanceRight
  says: the balance of

- name: 3 a read needs no barrier
  edits:
    - file: host/internal/node/engine/commit.go
      old: len(c.Entries) == 0 && len(c.Tickets) > 0
      new: "false"
  package: e2e/cluster
  test: TestWhatAnOwnerAloneKnowsCountsForNothing
  says: want 503 or 504

- name: 3 an instance is trusted whatever its sequence number
  edits:
    - file: host/internal/wasm/pool/resident.go
      old: r.seq == job.Past.Seq
      new: r.seq >= job.Past.Seq
  package: e2e
  test: TestATurnThatIsCancelledWhileItRunsLeavesNothingInItsInstance
  says: want \{"value":2

- name: 4 a batch's lines race
  edits:
    - file: host/internal/service/batch.go
      old: lines[to] = append(lines[to], i)
      new: to.Hi += entry.Slot(i / 256); lines[to] = append(lines[to], i)
  package: e2e
  test: TestALongBatchKeepsEachActorsOrder
  says: want \{"count"

- name: 4 a batch forgets a refusal between its groups
  edits:
    - file: host/internal/service/batch.go
      old: b.note(c, answers[i].Problem)
      new: _, _ = i, c
  package: e2e
  test: TestAfterAnUnsettledLineThatActorsLaterLinesAreRefused
  says: after a 429

- name: 5 a repeat is not recognised
  edits:
    - file: host/internal/rules/partition/request.go
      old: if m.Key == "" {
      new: if true {
  package: e2e
  test: TestRacingRepeatsCountOnce
  says: want \{"value"

- name: 5 a forwarded request is new to the next owner
  edits:
    - file: host/internal/service/send.go
      old: c.Resent = true
      new: _ = c
  package: e2e/cluster
  test: TestWhatAnOwnerAloneKnowsCountsForNothing/its_lost_answers
  says: the history of

- name: 6 a failure is counted in the state but not in the journal
  edits:
    - file: host/internal/rules/partition/partition.go
      old: p.entries.Add(p.state.Position()+1, e)
      new: |
        stored := e
        if move, ok := e.(*entry.Move); ok { plain := *move; plain.Attempts = 0; stored = &plain }
        p.entries.Add(p.state.Position()+1, stored)
  package: e2e
  test: TestALostOrDamagedStateFolderIsRebuilt
  says: /mailbox

- name: 7 a failure in a shared instance counts
  edits:
    - file: host/internal/wasm/pool/lane.go
      old: l.kind == sharedLane && job.Suspect
      new: "false"
  package: e2e
  test: TestAFailureCountsOnlyOnceItIsRepeatedAlone
  says: want status 200

- name: 8 an actor takes no turn until it is answered
  edits:
    - file: host/internal/rules/partition/effect.go
      old: c.p.accept(answer)
      new: c.p.accept(answer); c.p.asking = append(c.p.asking, answer.ID)
    - file: host/internal/rules/partition/partition.go
      old: signals []signal
      new: signals []signal; asking []entry.ID
    - file: host/internal/rules/partition/dispatch.go
      old: head := p.state.Head(a)
      new: |
        for _, id := range p.asking {
          if m := p.state.Message(id); m.To == address && m.Place == entry.Scheduled { return }
        }
        head := p.state.Head(a)
    - &impatient
      file: e2e/internal/harness/expect.go
      old: 90 * time.Second
      new: 20 * time.Second
  package: e2e/conformance
  test: TestConformance/go/rings
  flags: [-probe, guest-sdk/conformance/go]
  says: want 2 entries

- name: 9 no actor is passivated
  edits:
    - file: host/internal/wasm/pool/resident.go
      old: n > i && (n >= full ||
      new: n > i && (n >= 64*full ||
  package: e2e
  test: TestInstancesHoldABoundedShareOfTheActors
  says: the instances hold

- name: 10 a rejected tell is no dead letter
  edits:
    - file: host/internal/rules/partition/mail.go
      old: p.conclude(m, entry.Dead, outcome)
      new: p.conclude(m, entry.Rejected, outcome)
    - *impatient
  package: e2e
  test: TestARejectedTellIsKeptWithItsCause
  says: want it to have \{"status":"dead"
