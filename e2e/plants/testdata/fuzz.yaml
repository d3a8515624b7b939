- name: a probe reaches too far
  edits:
    - file: host/internal/wasm/meter/access.go
      old: u32(uint32(reach-1))
      new: u32(uint32(reach+63))
  package: host/internal/wasm/meter
  test: FuzzRandomModules
  says: differs from the original

- name: an address outlives its local
  edits:
    - file: host/internal/wasm/meter/access.go
      old: s.bases[i].stale = true
      new: s.bases[i].stale = false
  package: host/internal/wasm/meter
  test: FuzzRandomModules
  says: differs from the original

- name: a branch forward forgets its debt
  edits:
    - file: host/internal/wasm/meter/control.go
      old: f.debt = max(f.debt, b.exit)
      new: f.debt = min(f.debt, b.exit)
  package: host/internal/wasm/meter
  test: FuzzRandomModules
  says: of work for

- name: a deploy compiles without a trial
  edits:
    - file: host/internal/wasm/sandbox/sandbox.go
      old: return r.load(ctx, wasm, budgetFor)
      new: return r.load(ctx, wasm, nil)
  package: host
  test: TestAModuleThatWouldTakeGigabytesToCompileIsRefused
  says: for what compiling it takes

- name: instances share their writes
  edits:
    - file: host/internal/wasm/sandbox/image_linux.go
      old: unix.MAP_PRIVATE|
      new: unix.MAP_SHARED|
  package: host/internal/wasm/sandbox
  test: TestInstancesStartWithTheModulesDataAndKeepTheirWritesApart
  says: want "data"

- name: a guest's address is not checked
  edits:
    - file: host/internal/wasm/sandbox/imports.go
      old: if address+size > uint64(len(memory)) {
      new: if address > uint64(len(memory)) {
  package: host/internal/wasm/sandbox
  test: FuzzImports
  says: slice bounds out of range

- name: a stored length is trusted
  edits:
    - file: store/internal/wire/wire.go
      old: if n > uint64(len(c.Buf)) { // Each
      new: if n > 1<<24 { // Each
  package: store/entry
  test: FuzzWatermarks
  says: allocated

- name: a guest's data is not checked
  edits:
    - file: host/internal/rules/turn/check.go
      old: return checkPayload("the event", &e.Data)
      new: return nil
  package: host/memhost
  test: FuzzDecisions
  says: error calling MarshalJSON
