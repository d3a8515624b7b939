paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [host]
      summary: Say that the process is alive
      security: []
      responses:
        "200":
          description: It is.
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [alive]}}}}}
  /readyz:
    get:
      operationId: getReadiness
      tags: [host]
      summary: Say whether commands can be served
      security: []
      responses:
        "200":
          description: They can.
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [ready]}}}}}
        "503": !responses ServiceUnavailable
  /openapi.json:
    get:
      operationId: getOpenApi
      tags: [host]
      summary: Describe the API
      security: []
      responses:
        "200": {description: This document., content: {application/json: {schema: {type: object}}}}
  /:
    get:
      operationId: getConsole
      tags: [host]
      summary: Load the console
      security: []
      parameters: [{name: If-None-Match, in: header, description: The `ETag` of a copy., schema: {type: string}}]
      responses:
        "200":
          description: Its page. The files that it loads are under `/console/`.
          headers: {ETag: {description: Changes with the page., required: true, schema: {type: string}}}
          content: {text/html: {schema: {type: string}}}
        "304": {description: The copy is current.}
  /metrics:
    get:
      operationId: getMetrics
      tags: [host]
      summary: Scrape this host
      responses:
        "200": {description: Prometheus's text format., content: {text/plain: {schema: {type: string}}}}
  /v1/stats:
    get:
      operationId: getStats
      tags: [host]
      summary: Read the counters of every host that is up
      responses:
        "200": {description: The counters., content: {application/json: {schema: !schemas Stats}}}
  /v1/profiles/{name}:
    get:
      operationId: getProfile
      tags: [host]
      summary: Profile this host
      parameters:
        - {name: name, in: path, required: true, description: The kind of profile., schema: {type: string, enum: [cpu, goroutine, heap]}, example: heap}
        - {name: duration, in: query, description: "Only for `cpu`: 10s by default, and 1m at most.", schema: !schemas Duration}
      responses:
        "200": {description: A file for `go tool pprof`., content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        "404": "`unknown_profile`."
        "409": "`profiling`: a CPU profile is being taken already."
components:
  schemas:
    Stats:
      type: object
      required: [time, latency_bounds, hosts]
      properties:
        time: !schemas Time
        latency_bounds: {type: array, items: {type: number}, description: In seconds.}
        hosts: {type: array, items: !schemas HostStats}
    HostStats:
      type: object
      required: [name, started, disk_free_bytes, disk_used_bytes, memory_bytes, types]
      properties:
        name: {type: string}
        started: !schemas Time When its counters began.
        disk_free_bytes: !schemas Count
        disk_used_bytes: !schemas Count
        memory_bytes: !schemas Count
        types: {type: array, items: !schemas TypeStats}
    TypeStats:
      description: One host's share of a type's work. The last four are as they stand now.
      type: object
      required: [type, turns, rejected, failed, dead_lettered, activations, passivations, latency_counts, waiting, stuck, retrying, dead_letters]
      properties:
        type: {type: string}
        turns: !schemas Count With the rejected and the failed.
        rejected: !schemas Count
        failed: !schemas Count
        dead_lettered: !schemas Count
        activations: !schemas Count
        passivations: !schemas Count
        latency_counts: {type: array, items: !schemas Count, description: "The turns up to each bound and over the one before, and then the rest."}
        waiting: !schemas Count
        stuck: !schemas Count Actors that have mail and are stopped.
        retrying: !schemas Count Actors that wait to try a failed message again.
        dead_letters: !schemas Count
