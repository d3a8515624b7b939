- name: what is refused for a full disk is stored all the same
  edits:
    - file: host/internal/node/engine/send.go
      old: in, refusal := s.admitInput(all[0].Message.To.Type, weight)
      new: |-
        in, refusal := s.admitInput(all[0].Message.To.Type, weight)
        if refusal != nil {
          all[0].Release, all[0].Together = func() {}, 1
          s.inbox.add(all[0])
        }
  package: e2e
  test: TestAHostOutlivesADiskThatIsFilledAtOnce/inodes
  says: the log of

- name: a failed flush is repeated at once
  edits:
    - file: store/disk/setback.go
      old: time.Sleep(setbackPause - time.Since(last.at))
      new: _ = last
  package: store/disk
  test: TestAFlushThatFindsNoSpaceNeitherSpinsNorHangsNorEndsTheProcess/sst
  says: Pebble spins

- name: connections take the last descriptors
  edits:
    - file: internal/gate/files.go
      old: among = int(fd) >= machine.Files()-last
      new: among = int(fd) >= machine.Files()+last
  package: e2e
  test: TestConnectionsAndCallsLeaveTheHostItsOwnFiles
  says: too many open files

- name: the bounds on memory ignore the machine
  edits:
    - file: internal/machine/memory.go
      old: return Memory() < ample
      new: return false
  package: e2e
  test: TestAHostKeepsWithinACapOnMemory/large_bodies
  says: the host has died

- name: a standalone host believes its clock at once
  edits:
    - file: host/internal/node/cluster/loneclock.go
      old: if told.Sub(counted).Abs() <= tolerance {
      new: if told.Sub(counted).Abs() >= 0 {
  package: host/internal/node/cluster
  test: TestALoneClockFollowsOnlyAStepThatHolds
  says: clock is off by
