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
  says: a write was lost

- name: the folders above a stream are not synced
  edits:
    - file: store/journal/names.go
      old: 'n.syncUpTo(filepath.Dir(s.folder))'
      new: 'n.syncUpTo(filepath.Dir(n.store.blocksFolder()))'
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/alone/after_appends
  flags: [-until, appends]
  says: was lost|unknown_type|the journal is damaged

- name: the names in a Raft log are not synced
  edits:
    - file: store/journal/names.go
      old: 's.guard(raftLog(node), node)'
      new: 'hooked(raftLog(node)).afterEachChange(func(int64) {})'
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/cluster/after_appends
  flags: [-until, appends]
  says: a write was lost

- name: the name of the admin token is not synced
  edits:
    - file: cmd/wasmactord/internal/token/token.go
      old: 'return durable.Rename(file.Name(), path)'
      new: '_ = durable.Rename; return os.Rename(file.Name(), path)'
  package: e2e/power
  test: TestTheAdminTokenOutlastsACutAsSoonAsItIsAnnounced
  says: the token was lost

- name: a compaction keeps to itself that Raft's snapshot failed
  edits:
    - file: store/journal/wipe.go
      old: 'ok && (failed.Op == "write" || failed.Op == "sync")'
      new: 'ok && failed.Op == ""'
  package: e2e/power
  test: TestAHostRecoversFromAFailedSync/Raft's_snapshot_once
  flags: [-long]
  says: the host has not said what failed

- name: a compaction does not sync its deletions
  edits:
    - file: host/internal/node/cluster/sweep.go
      old: 'errors.Join(r.server.SyncDeletions(), durable.SyncFolders(r.dir.State()), '
      new: 'errors.Join('
  package: e2e/power
  test: TestPowerCanFailAtAnyMoment/alone
  says: what was erased is back

- name: a half-deleted journal is taken for damage
  edits:
    - file: host/internal/node/verify/verify.go
      old: 'case !x.files.Clustered:'
      new: 'case false:'
  package: e2e
  test: TestAJournalThatACrashLeftHalfDeletedKeepsNoHostFromStarting
  says: meta.inf or meta.sum is damaged
