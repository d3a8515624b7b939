# Sourced by each peer's start script. Sets port, data, here and cache, and
# ends every process begun with spawn when the script ends. Needs bash 5.1.
# shellcheck shell=bash disable=SC2034 # the start scripts use the variables
set -euo pipefail

if [[ $* == --install ]]; then
  port=
elif [[ $# -eq 2 && $1 =~ ^[0-9]+$ ]]; then
  port=$1
  mkdir -p "$2"
  data=$(cd "$2" && pwd)
else
  echo "usage: $0 PORT DATA_DIR, or $0 --install" >&2
  exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wasmactor-peers/$(basename "$here")
mkdir -p "$cache"

export DO_NOT_TRACK=1 RESTATE_DISABLE_TELEMETRY=true SCARF_ANALYTICS=false
ulimit -n "$(ulimit -Hn)"

# Each node of a cluster has ten ports, starting at its entry here.
mapfile -t ports < <(seq "${port:-0}" 10 $((port + 10 * ${NODES:-1} - 1)))

# each_node FORMAT [OFFSET]: FORMAT for each node's port plus OFFSET, joined by commas.
each_node() {
  local first
  for first in "${ports[@]}"; do echo "${1/PORT/$((first + ${2:-0}))}"; done | paste -sd,
}

children=()
stop() { # last started, first stopped
  trap '' TERM INT
  for ((i = ${#children[@]} - 1; i >= 0; i--)); do
    { kill "${children[i]}" 2>/dev/null && wait "${children[i]}"; } || true
  done
}
trap stop EXIT
trap 'exit 0' TERM INT

# installed: marks the end of a script's installing, where --install stops.
installed() {
  [[ $port ]] || exit 0
}

# spawn COMMAND...: run in the background, keeping stdout for the ready line.
spawn() {
  "$@" >&2 &
  children+=($!)
}

# await COMMAND...: retry until it succeeds, a child dies or a minute passes.
await() {
  local deadline=$((SECONDS + 60)) pid
  until "$@" >/dev/null 2>&1; do
    for pid in "${children[@]}"; do
      kill -0 "$pid" 2>/dev/null || { echo "$0: a process ended during start-up" >&2; exit 1; }
    done
    ((SECONDS < deadline)) || { echo "$0: timed out on: $*" >&2; exit 1; }
    sleep 0.02
  done
}

# post URL JSON [HEADER]: succeed on a 2xx reply.
post() {
  curl --silent --fail --noproxy '*' --max-time 10 -H 'Content-Type: application/json' ${3:+-H "$3"} --data "$2" "$1"
}

# serve URL_TEMPLATES [HEADER]: once real commands succeed on every node, say so
# and stay in the foreground until a signal arrives or a child dies.
serve() {
  local urls=${1//'{type}'/counter} url id
  urls=${urls//'{command}'/add}
  for url in ${urls//,/ }; do
    # In a cluster, enough ids to meet every partition.
    for id in $(seq $((${#ports[@]} > 1 ? 30 : 1))); do
      await post "${url/'{id}'/ready-$id}" '{"by":1}' "${2:-}"
    done
  done
  echo "ready $*"
  wait -n "${children[@]}" || true
  echo "$0: a process ended" >&2
  exit 1
}

# npm_install: install the peer's package.json into the cache, if it changed.
npm_install() {
  cmp -s "$here/package.json" "$cache/installed.json" && return
  cat "$here/package.json" >"$cache/package.json"
  (cd "$cache" && npm install --ignore-scripts --no-audit --no-fund --no-update-notifier --no-package-lock) >&2
  cp "$cache/package.json" "$cache/installed.json"
}

# go_build DIR: build DIR as $cache/service, if its sources changed.
go_build() {
  local sum
  sum=$(cat "$1"/* | cksum)
  [[ -x $cache/service && $(cat "$cache/service.sum" 2>/dev/null) == "$sum" ]] && return
  go -C "$1" build -buildvcs=false -o "$cache/service" . >&2
  echo "$sum" >"$cache/service.sum"
}
