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

  test:
    desc: Run the tests
    cmds:
      - go test {{.CLI_ARGS}} ./...
      - cmd: go -C bench/drive test {{.CLI_ARGS}} ./...
        platforms: [linux]

  lint:
    desc: Check the formatting, and lint the Go code and the scripts
    cmd: .ci/run lint

  dev:
    desc: Serve the order example on 127.0.0.1:8080, or the folders given after --
    cmd: go run ./cmd/wasmactord dev {{.CLI_ARGS | default "examples/order-wasm"}}

  cluster:
    desc: Run three hosts on 127.0.0.1:8081 to 8083, or as in `task cluster PORT=9001 CLUSTER_PORT=7001 DIR=data`
    deps: [build]
    silent: true
    cmd: PORT={{.PORT | default "" | q}} CLUSTER_PORT={{.CLUSTER_PORT | default "" | q}} DIR={{.DIR | default "" | q}} cmd/wasmactord/local-cluster bin/wasmactord

  bench:
    desc: Measure wasmactord against Restate and Go + PostgreSQL (options after --, try -h)
    cmd: go run ./bench/compare {{.CLI_ARGS}}

  bench:features:
    desc: Measure restarts, memory, timers, backlogs and messages between actors (names after --)
    cmd: go run ./bench/features {{.CLI_ARGS}}

  bench:cluster:
    desc: Measure three hosts against a three-node Restate (options after --, try -h)
    cmd: go run ./bench/compare -peers wasmactord-cluster,restate-cluster {{.CLI_ARGS}}

  bench:cluster:features:
    desc: Measure a cluster's pauses, recovery, steadiness and costs (options and names after --)
    deps: [build] # fetches the modules, which cannot be done in isolation
    cmd: go run -exec bench/isolated ./bench/features -cluster {{.CLI_ARGS}}

  faults:
    desc: Check a real cluster's promises under faults, for half an hour or as in `task faults -- -for 2h`
    cmd: go test ./e2e/cluster -run Faults -for 30m -timeout 0 {{.CLI_ARGS}}

  sim:
    desc: Simulate crashes and reorderings on new seeds, for ten minutes or as in `task sim -- -for 1h`
    cmd: go test ./host/internal/sim -run Promises -v -timeout 0 -for 10m {{.CLI_ARGS}}

  sim:plants:
    desc: Show that the simulation catches each of a list of planted bugs
    cmd: go test ./host/internal/sim -run Planted -v -timeout 0 -plants
