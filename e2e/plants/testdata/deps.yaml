- name: a restored source trusts its original's offsets
  edits:
    - file: host/internal/connect/kafka/place.go
      old: at.again = by.Restored != reader.Restored && at.first >= 0
      new: at.again = by.Restored != reader.Restored && false
  package: host/internal/connect/kafka
  test: TestARestoredJournalGetsAgainAllThatItsOriginalRead
  says: want .Lag.3
- name: a missing schema is believed at once
  edits:
    - file: host/internal/connect/registry/decoder.go
      old: d.doubts.Tokens() < 1
      new: "true"
  package: host/internal/connect/registry
  test: TestASchemaThatTheRegistryLearnsOfLateIsWaitedFor
  says: does not have schema
- name: commits are as durable as the server's default
  edits:
    - file: host/internal/connect/postgres/cursor.go
      old: "'off', 'on'"
      new: "'off', 'off'"
  package: host/internal/connect/postgres
  test: TestCommitsAreDurableAndReadCommittedWhateverTheDefaults
  says: off/read committed
- name: lost commits go unnoticed
  edits:
    - file: host/internal/connect/postgres/cursor.go
      old: applied[c.last.slot] < c.last.offset
      new: "false"
  package: host/internal/connect/postgres
  test: TestADatabaseThatHasLostCommitsStopsTheSink
  says: want an error
- name: a database that is ahead goes unnoticed
  edits:
    - file: host/internal/connect/postgres/restore.go
      old: if ahead {
      new: if false {
  package: host/internal/connect/postgres
  test: TestADatabaseThatIsAheadOfARestoredHostStopsTheSink
  says: want an error
- name: statements are named by their number
  edits:
    - file: host/internal/connect/postgres/session.go
      old: fmt.Append(nil, oids, sql)
      new: fmt.Append(nil, len(s.prepared))
  package: host/internal/connect/postgres
  test: TestAPreparedNameMeansOneStatementInEverySink
  says: want .2,2
- name: a backup is named by the clock alone
  edits:
    - file: store/bucket/upload.go
      old: if !u.object.Time.After(u.latest) {
      new: if false {
  package: store/bucket
  test: TestTheLastBackupIsListedLastOnAnyPageAndByAnyClock
  says: the last of 1002
- name: a failure to complete an upload is ignored
  edits:
    - file: store/bucket/upload.go
      old: _, err = u.core.CompleteMultipartUpload
      new: _, _ = u.core.CompleteMultipartUpload
  package: store/bucket
  test: TestA200ThatEndsBadlyIsNoBackup
  says: gave <nil>
- name: a key in a webhook's path is shown
  edits:
    - file: host/internal/connect/secret/secret.go
      old: parts[i] = Mark
      new: parts[i] = part
  package: host/internal/connect/webhook
  test: TestAKeyInThePathIsNotShown
  says: it says
- name: large values stay in the tables of a clone
  edits:
    - file: store/disk/tuning.go
      old: "ValueSeparationPolicy{Enabled: true"
      new: "ValueSeparationPolicy{Enabled: false"
  package: store/disk
  test: TestACloneHasWhatWasFlushedAndOutlastsItsOriginal
  says: the blob files
- name: a restore is not noted
  edits:
    - file: host/internal/rules/catalog/pause.go
      old: strconv.AppendInt(nil, at, 10)
      new: nil
  package: e2e/sinks
  test: TestARestoredHostGoesOnOnlyIfTheDatabaseIsNotAheadOfIt
  says: after the backup
- name: NATS requests overtake a refused one
  edits:
    - file: host/internal/api/natsapi/order.go
      old: if !p.Unsettled() ||
      new: if true ||
  package: host/internal/api/natsapi
  test: TestWhatWaitsDoesNotOvertakeARequestThatMustBeSentAgain
  says: 1 are answered
- name: a missing blob file is left to Pebble
  edits:
    - file: store/disk/tuning.go
      old: "blobs.checkAll(d.db); err != nil"
      new: "blobs.checkAll(d.db); false"
  package: store/disk
  test: TestADatabaseThatLacksABlobFileDoesNotOpen
  says: gives <nil>
- name: an index that counts a failed write is kept
  edits:
    - file: store/journal/vet.go
      old: err == nil && all.overshoots()
      new: false && all.overshoots()
  package: store/journal
  test: TestAnAppendThatFailsInAnEmptyBlockLeavesNoHole
  says: was trimmed|cannot be read
