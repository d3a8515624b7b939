version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - misspell # with no locale set, British spelling passes
    - nolintlint
    - unconvert
    - unparam
  settings:
    # Imports run one way, down the list of folders in docs/architecture.md.
    depguard:
      rules:
        abi:
          files: ["${base-path}/abi/**", "!$test"]
          list-mode: lax
          deny: &others [{pkg: github.com/wasmactor/wasmactor, desc: it is not below this layer}]
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/internal/
        store:
          files: ["${base-path}/store/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/store/
        rules:
          files: ["${base-path}/host/internal/rules/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/wasmactor/wasmactor, desc: it is not below this layer}
            - {pkg: os, desc: the rules do no I/O and never wait}
            - {pkg: net$, desc: the rules do no I/O and never wait}
            - {pkg: net/http, desc: the rules do no I/O and never wait}
            - {pkg: io/fs, desc: the rules do no I/O and never wait}
            - {pkg: log, desc: the rules do no I/O and never wait}
            - {pkg: syscall, desc: the rules do no I/O and never wait}
            - {pkg: context, desc: the rules do no I/O and never wait}
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/days
            - github.com/wasmactor/wasmactor/host/internal/rules/
            - github.com/wasmactor/wasmactor/store/entry
            - github.com/wasmactor/wasmactor/store/record
            - github.com/wasmactor/wasmactor/store/state
        observe:
          files: ["${base-path}/host/internal/observe/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/store/disk
        access:
          files: ["${base-path}/host/internal/access/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/store/entry
            - github.com/wasmactor/wasmactor/host/internal/rules/
        connect:
          files: ["${base-path}/host/internal/connect/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/store/entry
            - github.com/wasmactor/wasmactor/host/internal/rules/
            - github.com/wasmactor/wasmactor/host/internal/connect/
        wasm:
          files: ["${base-path}/host/internal/wasm/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/host/internal/rules/
            - github.com/wasmactor/wasmactor/host/internal/observe/
            - github.com/wasmactor/wasmactor/host/internal/wasm/
        node:
          files: ["${base-path}/host/internal/node/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/store/
            - github.com/wasmactor/wasmactor/host/internal/rules/
            - github.com/wasmactor/wasmactor/host/internal/observe/
            - github.com/wasmactor/wasmactor/host/internal/access
            - github.com/wasmactor/wasmactor/host/internal/connect
            - github.com/wasmactor/wasmactor/host/internal/wasm/
            - github.com/wasmactor/wasmactor/host/internal/node/
        service:
          files: ["${base-path}/host/internal/service/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/store/
            - github.com/wasmactor/wasmactor/host/internal/rules/
            - github.com/wasmactor/wasmactor/host/internal/observe/
            - github.com/wasmactor/wasmactor/host/internal/access
            - github.com/wasmactor/wasmactor/host/internal/connect
            - github.com/wasmactor/wasmactor/host/internal/wasm/
            - github.com/wasmactor/wasmactor/host/internal/node/
            - github.com/wasmactor/wasmactor/host/internal/service
        api:
          files: ["${base-path}/host/internal/api/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/internal/
            - github.com/wasmactor/wasmactor/store/
            - github.com/wasmactor/wasmactor/host/internal/rules/
            - github.com/wasmactor/wasmactor/host/internal/observe/
            - github.com/wasmactor/wasmactor/host/internal/access
            - github.com/wasmactor/wasmactor/host/internal/connect
            - github.com/wasmactor/wasmactor/host/internal/wasm/
            - github.com/wasmactor/wasmactor/host/internal/node/
            - github.com/wasmactor/wasmactor/host/internal/service
            - github.com/wasmactor/wasmactor/host/internal/api/
        guest:
          files: ["${base-path}/guest-sdk/**", "!$test"]
          list-mode: lax
          deny: *others
          allow:
            - github.com/wasmactor/wasmactor/abi
            - github.com/wasmactor/wasmactor/guest-sdk/
            - github.com/wasmactor/wasmactor/host/memhost
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After.*|New.*|Tick)$
          msg: the rules are told the time
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - {linters: [forbidigo], path-except: ^host/internal/rules/}
      - {linters: [forbidigo], path: _test\.go$}
    presets:
      - std-error-handling # Close, Flush, Remove and printing

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
