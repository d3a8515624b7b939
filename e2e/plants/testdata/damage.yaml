- name: a cut log keeps its vote
  edits:
    - file: store/journal/raftlog.go
      old: "case g.end() < noted:"
      new: "case noted == 1<<60:"
  package: store/journal
  test: TestADamagedHostHelpsNobodyToLoseARecord
  says: a host without the record was elected
- name: a lost first block passes for a trim
  edits:
    - file: store/journal/mend.go
      old: keep.first > max(log.floor, d.FirstSeq, 1)
      new: d.FirstSeq == 1<<60
  package: store/journal
  test: TestDamageToAnyOfAMembersFilesIsSeen
  says: it is not seen
- name: verify overlooks a lost end
  edits:
    - file: host/internal/node/verify/partition.go
      old: "case st.Last < reached:"
      new: "case false:"
  package: e2e
  test: TestVerifyReadsEveryFormat
  says: is not mentioned
- name: a mend drops nothing
  edits:
    - file: store/journal/files.go
      old: return st.keepOnly(st.tail, "")
      new: return nil
  package: e2e
  test: TestALoneHostMendsItsJournalFromItsState
  says: exited

- name: a note leads a log that was cut
  edits:
    - file: store/journal/names.go
      old: s.cluster.beforeCut(node, args[1].(uint64))
      new: _ = node
  package: store/journal
  test: TestDamageToAnyOfAMembersFilesIsSeen
  says: with no damage
- name: hosts wait for a copy of what all have trimmed
  edits:
    - file: store/journal/mend.go
      old: "case log.floor > log.reached():"
      new: "case false:"
  package: store/journal
  test: TestACutOfAllHostsSoonAfterATrimLosesNothing
  says: it never came about
