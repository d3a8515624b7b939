# With only Go installed: go run github.com/go-task/task/v3/cmd/task@v3.54.0 TASK
version: "3"

tasks:
  default:
    silent: true
    cmd: "'{{.TASK_EXE}}' --list"

  build:
    desc: Build bin/wasmactord
    env:
      CGO_ENABLED: "0"
    cmd: go build -trimpath -o bin/ ./cmd/wasmactord

  release:
    desc: Build the archives for Linux, macOS and Windows, and their checksums, in dist/ (options after --, try -h)
    cmd: go run ./internal/release {{.CLI_ARGS}}

  release:check:
    desc: Install from an archive, a clone and a module's version, and run the command lines of deploy/
    cmd: go test ./e2e/release -count 1 -v -timeout 30m -module-install

  test:
    desc: Run the Go tests, which skip Python and whatever needs a missing tool, such as Java or PostgreSQL
    cmds:
      - go test {{.CLI_ARGS}} ./...
      - cmd: go -C bench/drive test {{.CLI_ARGS}} ./...
        platforms: [linux]

  test:languages:
    desc: Install every language's tools, and run all the tests, each SDK's own included
    cmd: .ci/run test

  lint:
    desc: Check the formatting, and lint the Go code, the scripts and the SDKs
    cmd: .ci/run lint

  engines:
    desc: Build the TypeScript and Python engines into the build cache, unless they are there
    deps: [build]
    cmds:
      - for: [ts, python]
        cmd: bin/wasmactord build examples/order-{{.ITEM}} -o bin/order-{{.ITEM}}.wasm

  engines:check:
    desc: Build the engines again in an empty cache, and show that the modules have the same bytes
    deps: [engines]
    cmds:
      - for: [ts, python]
        cmd: |
          cache=$(mktemp -d) && trap 'rm -rf "$cache"' EXIT
          WASMACTOR_BUILD_CACHE=$cache bin/wasmactord build examples/order-{{.ITEM}} -o "$cache/again.wasm"
          cmp bin/order-{{.ITEM}}.wasm "$cache/again.wasm"
          echo "{{.ITEM}}: the same bytes"

  dev:
    desc: Serve the order example on 127.0.0.1:8080, or the folders given after --
    cmd: go run ./cmd/wasmactord dev {{.CLI_ARGS | default "examples/order-wasm"}}

  cluster:
    desc: Run three hosts on 127.0.0.1:8081 to 8083, or as in `task cluster PORT=9001 CLUSTER_PORT=7001 DIR=data`
    deps: [build]
    silent: true
    cmd: PORT={{.PORT | default "" | q}} CLUSTER_PORT={{.CLUSTER_PORT | default "" | q}} DIR={{.DIR | default "" | q}} cmd/wasmactord/local-cluster bin/wasmactord

  pipeline:
    desc: Run examples/pipeline between a real Kafka and PostgreSQL (needs Java 17, Maven and PostgreSQL's server)
    deps: [build]
    interactive: true
    silent: true
    cmd: go run ./examples/pipeline/run {{.CLI_ARGS}}

  bench:
    desc: Measure wasmactord against its peers, and judge each target (options after --, try -h)
    cmd: go run ./bench/compare {{.CLI_ARGS}}

  bench:features:
    desc: Measure restarts, memory, timers, backlogs and messages between actors (names after --)
    cmd: go run ./bench/features {{.CLI_ARGS}}

  bench:scale:
    desc: Measure millions of actors, a huge backlog, disk and half an hour of load (options after --)
    cmd: go run ./bench/features {{.CLI_ARGS}} actors many-actors backlog history disk soak

  bench:wide:
    desc: Measure each feature at a size and at ten times it (options after --)
    cmd: go run ./bench/features {{.CLI_ARGS}} wide

  bench:languages:
    desc: Measure the order in all five languages against Restate and workerd (options after --, try -h)
    cmds:
      - go run ./bench/compare -rows languages {{.CLI_ARGS}}
      - go run ./bench/guests

  bench:guests:
    desc: Measure each language's module, memory, turn and save in dev (options after --, try -h)
    cmd: go run ./bench/guests {{.CLI_ARGS}}

  bench:cluster:
    desc: Measure three hosts against a three-node Restate (options after --, try -h)
    cmd: go run ./bench/compare -rows cluster {{.CLI_ARGS}}

  bench:cluster:features:
    desc: Measure a cluster's pauses, recovery, steadiness and costs (options and names after --)
    deps: [build] # fetches the modules, which cannot be done in isolation
    cmd: go run -exec bench/isolated ./bench/features -cluster {{.CLI_ARGS}}

  faults:
    desc: Check a real cluster's promises under faults, for half an hour or as in `task faults -- -for 2h`
    cmd: go test ./e2e/cluster -run Faults -for 30m -timeout 0 {{.CLI_ARGS}}

  soak:
    desc: Use every feature of a cluster under faults and look for leaks, for an hour or as in `task soak -- -for 10m`
    cmd: go test ./e2e/cluster -run Soak -v -for 1h -timeout 0 {{.CLI_ARGS}}

  power:
    desc: Cut the power under one host and three at many moments, and fail and stall their syncs
    # More clusters at once than that starve each other on two cores, and miss the tests' waits.
    cmd: go test ./e2e/power -cuts 200 -long -parallel 2 -timeout 0 {{.CLI_ARGS}}

  race:
    desc: Run the end-to-end tests against a host with the race detector, which needs a C compiler (packages and options after --)
    cmd: .ci/race {{.CLI_ARGS}}

  fuzz:
    desc: Run each fuzz target for 30 s (options after --, try -h)
    cmd: go run ./internal/fuzz/all -for 30s {{.CLI_ARGS}}

  sim:
    desc: Simulate crashes and reorderings on new seeds, for ten minutes or as in `task sim -- -for 1h`
    cmd: go test ./host/internal/sim -run Promises -v -timeout 0 -for 10m {{.CLI_ARGS}}

  plants:
    desc: Show that the tests of real hosts catch each of a list of planted bugs (options after --)
    cmd: go test ./e2e/plants -v -timeout 0 -plants {{.CLI_ARGS}}

  sim:plants:
    desc: Show that the simulation catches each of a list of planted bugs
    cmd: go test ./host/internal/sim -run Planted -v -timeout 0 -plants
