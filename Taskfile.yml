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

  bench:
    desc: Measure wasmactord against Restate and Go + PostgreSQL (options after --, try -h)
    cmd: go run ./bench/compare {{.CLI_ARGS}}

  bench:features:
    desc: Measure restarts, memory, timers, backlogs and messages between actors (names after --)
    cmd: go run ./bench/features {{.CLI_ARGS}}

  sim:
    desc: Simulate crashes and reorderings on new seeds, for ten minutes or as in `task sim -- -for 1h`
    cmd: go test ./host/internal/sim -run Promises -v -timeout 0 -for 10m {{.CLI_ARGS}}

  sim:plants:
    desc: Show that the simulation catches each of a list of planted bugs
    cmd: go test ./host/internal/sim -run Planted -v -timeout 0 -plants
