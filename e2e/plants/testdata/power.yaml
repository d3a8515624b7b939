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
