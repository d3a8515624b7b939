- name: a guest's time is read on the wall
  edits:
    - file: host/internal/wasm/sandbox/stopwatch.go
      old: s.spent += min(s.cpu-before, maxLap)
      new: s.spent = now - s.first + 0*before
  package: host/internal/wasm/sandbox
  test: TestTimeWithoutACoreDoesNotCount
  says: want a result

- name: a guest's time is not bounded
  edits:
    - file: host/internal/wasm/sandbox/stopwatch.go
      old: i.watch.spent > i.watch.allowed
      new: "false"
  package: host/internal/wasm/sandbox
  test: TestAGuestThatMissesTheCachesRunsOutOfTime
  says: 2s of CPU time

- name: replies use up no room
  edits:
    - file: host/internal/rules/partition/leftreply.go
      old: "*r.ReplyRoom -= len(reply)"
      new: ""
  package: host/internal/rules/partition
  test: TestRepliesBeyondACallersRoomStayStoredUntilTheyAreClaimed
  says: want only the second reply left

- name: each subscription rebuilds all
  edits:
    - file: host/internal/rules/partition/configure.go
      old: p.followSubscription(name)
      new: _, p.subscribers = name, nil; p.followFeeds()
  package: host/internal/rules/partition
  test: TestANewSubscriptionDoesNotRebuildTheOthers
  says: allocations

- name: a second failover gets no time
  edits:
    - file: host/internal/node/mesh/op.go
      old: giveUp = nil
      new: _ = giveUp
  package: host/internal/node/mesh
  test: TestEachLostOwnerGetsTimeForAFailoverWithinTheTimeOut
  says: want its time-out

- name: long numbers are not matched
  edits:
    - file: host/internal/rules/catalog/reader.go
      old: schema.ShortenNumbers(data)
      new: data
  package: host/internal/rules/catalog
  test: TestTheHostChoosesHowAStoredEventIsRead
  says: paid@1

- name: a run of offsets has any length
  edits:
    - file: store/state/cursor.go
      old: run.To-offset <= room
      new: "true"
  package: store/state
  test: TestOneEntryPassesOnlyAsManyOffsetsAsAnOwnerCould
  says: want a mismatch
