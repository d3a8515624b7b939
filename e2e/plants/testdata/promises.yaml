- name: a repeat is not recognised
  edits:
    - file: host/internal/partition/request.go
      old: if m.Key == "" {
      new: if true {
  package: e2e
  test: TestARepeatGetsTheFirstAnswer
  says: want
