- name: a limit is one short
  edits:
    - file: host/internal/rules/catalog/settings.go
      old: if len(steps) > maxLadder {
      new: if len(steps) >= maxLadder {
  package: e2e
  test: TestEachLimitAllowsTheMostAndRefusesOneMore/a_ladder
  says: just under the limit
- name: bad input is blamed on the host
  edits:
    - file: host/internal/api/httpapi/handle.go
      old: problem.New(problem.Invalid, "invalid_path"
      new: problem.New(problem.Failed, "invalid_path"
  package: e2e
  test: TestDamagedRequestsAreAnsweredInStepAndChangeNothingIfRefused
  flags: [-seed, "1", -mutations, "1000"]
  says: blames itself
- name: a refused batch publishes its first lines
  edits:
    - file: host/internal/api/httpapi/topics.go
      old: 'return problem.New(p.Status, p.Code, "line %d'
      new: '_ = c.service.PublishBatch(c.requests, topic, "", posts, nil); return problem.New(p.Status, p.Code, "line %d'
  package: e2e
  test: TestDamagedRequestsAreAnsweredInStepAndChangeNothingIfRefused
  flags: [-seed, "1", -mutations, "1000"]
  says: what the refused requests left
- name: a shape forgets the side of a bound
  edits:
    - file: host/internal/rules/schema/scan.go
      old: onBound && raw[0] != '-' {
      new: onBound {
  package: host/internal/rules/schema
  test: FuzzRememberedShapes
  says: the validator denies
- name: a fingerprint forgets the order of a list
  edits:
    - file: host/internal/rules/schema/scan.go
      old: hash = mix(hash, element)
      new: hash += element
  package: host/internal/rules/schema
  test: FuzzScanner
  says: fingerprint
- name: a batch's line ignores case
  edits:
    - file: host/internal/api/httpapi/batch.go
      old: '&line, json.RejectUnknownMembers(true))'
      new: '&line, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true))'
  package: host/internal/api/httpapi
  test: FuzzCommandLine
  says: is read as
