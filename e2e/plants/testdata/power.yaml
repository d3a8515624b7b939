- name: one host does not sync
  edits:
    - file: store/journal/server.go
      old: 'true, !s.unsynced, unlimited'
      new: 'true, false, unlimited'
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/alone/after_appends
  flags: [-until, appends]
  says: was lost|unknown_type|the journal is damaged

- name: three hosts do not sync
  edits:
    - file: store/journal/server.go
      old: 'true, !s.unsynced, unlimited'
      new: 'true, false, unlimited'
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/cluster/after_appends
  flags: [-until, appends]
  says: was lost|unknown_type|GET /readyz

- name: the name of a new block is not synced
  edits:
    - file: store/journal/names.go
      old: 'block != n.block || messages < 0'
      new: 'block == nil'
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/alone/after_churn
  flags: [-until, churn]
  says: was lost|unknown_type|the journal is damaged

- name: the names in a Raft log are not synced
  edits:
    - file: store/journal/names.go
      old: 's.guard(raftLog(node), node)'
      new: '_ = node'
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/cluster/after_appends
  flags: [-until, appends]
  says: was lost|unknown_type|GET /readyz

- name: what a kill left is not synced
  edits:
    - file: store/journal/names.go
      old: 'n.note(durable.SyncFile(blocks[len(blocks)-1]))'
      new: '_ = blocks'
  package: e2e/power
  test: TestWhatAKilledHostLeftUnsyncedIsNotTakenForStored
  says: reading module

- name: the cache is trusted after a failed sync
  edits:
    - file: store/journal/server.go
      old: 'uncache(s.folder)'
      new: '_ = uncache'
  package: e2e/power
  test: TestAHostRecoversFromAFailedSync/journal_once
  says: was lost|unknown_type|the journal is damaged
