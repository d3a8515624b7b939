# The files of this folder are laid over each other, in order of name, to make one document.
# They are OpenAPI 3.1 with the shorthands that ../spec.go explains.
openapi: 3.1.0
info:
  title: wasmactor
  version: "1"
  summary: Durable actors over HTTP.
  description: |
    Any host of a cluster serves any request.

    - A JSON body is read whatever its `Content-Type`. It must be UTF-8, and may not repeat a key. An empty body is `{}`.
    - Integers keep all 64 bits. Write them without a fraction or an exponent.
    - In the definition of a subscription, source, endpoint or schedule, an empty value is the same as none.
    - A query parameter that an operation does not list, or one given twice, gets 400.
    - An error is an RFC 9457 problem document with a stable `code`. Answers may gain fields, and problems codes.
    - Where a body is JSON Lines or Server-Sent Events, `x-item-schema` describes each line, or each event's `data`.

    Commands, queries and state are any JSON here. `GET /v1/types/{type}/openapi.json` has their schemas for one type.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers: [{url: /, description: The host that served this document.}]
security: [{bearer: []}]
tags:
  - {name: commands, description: "Asks, tells and batches."}
  - {name: actors, description: "An actor's state, history and mailbox."}
  - {name: messages, description: "What became of a message, and dead letters."}
  - {name: watches, description: "Live views, as Server-Sent Events or over a WebSocket."}
  - {name: types, description: "Modules, their versions and their settings."}
  - {name: topics, description: Publishing.}
  - {name: subscriptions, description: "Durable cursors on a type's events or a topic, and consumer groups."}
  - {name: sources, description: Kafka topics that are read into actors.}
  - {name: endpoints, description: The URLs that behaviours and check-backs may call.}
  - {name: backups, description: "Backups, at once or on a schedule."}
  - {name: access, description: Tokens and the audit trail.}
  - {name: cluster, description: Hosts and partitions.}
  - {name: host, description: "Health, monitoring and this document."}
paths: {}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: The admin token, one made with `POST /v1/tokens`, or a JWT of the configured issuer. `wasmactord dev` needs none.
    accessToken:
      type: apiKey
      in: query
      name: access_token
      description: The same token, for watches alone, where a browser can set no header.
  parameters:
    Type: {name: type, in: path, required: true, description: A deployed type., schema: !schemas Name, example: order}
    ActorId: {name: id, in: path, required: true, description: "The actor's id, percent-encoded.", schema: !schemas Id, example: "42"}
    Limit:
      name: limit
      in: query
      description: The most items to return. More than 10,000 counts as 10,000.
      schema: {type: integer, format: int64, minimum: 1, default: 100}
    Cursor:
      name: cursor
      in: query
      description: The `next` of the page before.
      schema: {type: string, pattern: "^[A-Za-z0-9_-]*$"}
  headers:
    RetryAfter: {description: Seconds to wait before trying again., required: true, schema: {type: integer, minimum: 0}}
  responses:
    "400": "The request is malformed, and nothing was accepted: `malformed_json`, `invalid_body`, `invalid_parameter`, `invalid_id`, `invalid_name`, `invalid_settings`, `tls_required` and others."
    "401":
      description: "There is no valid token: `unauthorized`."
      headers: {WWW-Authenticate: {description: The scheme., required: true, schema: {type: string}, example: Bearer}}
    "403": "It is not allowed: `forbidden`, `private_command` or `not_loopback`."
    "408": "The request did not arrive in time: `request_timeout`."
    "413": "The body is over its limit: `too_large`."
    "415": "The body has a `Content-Encoding`: `unsupported_encoding`."
    "429":
      description: "Not accepted, for want of room: `mailbox_full`, `overloaded`, `quota_exceeded`, `too_many_connections`, `too_many_watches` or `too_many_backups`."
      headers: {Retry-After: !headers RetryAfter}
    "431": "The path and headers are over 16 KiB: `too_large`."
    "503":
      description: "Not accepted, since it cannot be served now: `unavailable`, `upgrade_unfinished`, `index_filling`, `index_behind` or `not_compacted`."
      headers: {Retry-After: !headers RetryAfter}
    "504": "It may yet take effect: `timeout` or `outcome_unknown`. Repeat it with the same idempotency key, or look up the `message_id`."
  schemas:
    Problem:
      description: An error, as RFC 9457 has it.
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string, examples: ["about:blank"]}
        title: {type: string, description: The name of the status.}
        status: {type: integer, minimum: 400, maximum: 599}
        code: {type: string, description: "Stable, for programs."}
        detail: {type: string, description: "The cause and the next step, for people."}
        message_id: !schemas MessageId
      examples: [{type: "about:blank", title: Not Found, status: 404, code: unknown_type, detail: 'there is no type "ordr"; nearest first, there is: order'}]
    ProblemLine:
      description: The last line of an answer that failed after it had begun.
      type: object
      required: [problem]
      properties: {problem: !schemas Problem}
    Name: {type: string, pattern: "^[A-Za-z_][A-Za-z0-9_.-]*$", minLength: 1, maxLength: 128}
    Id: {type: string, minLength: 1, maxLength: 512, description: "Any 1 to 512 bytes of UTF-8, compared exactly."}
    MessageId: {type: string, pattern: "^[0-9A-Za-z]{32}$", examples: [8s3tq0v5c1x7m2kd9fhw4bz6rjn0pgae]}
    Time: {type: string, format: date-time}
    Duration:
      type: string
      description: Like `1500ms`, `30m` or `1h30m`, up to a century.
      pattern: '^ *\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+) *$'
    Count: {type: integer, format: int64, minimum: 0}
    Bound: {type: integer, format: uint64, minimum: 1, maximum: 18446744073709551615}
    Counted: {type: object, required: [count], properties: {count: !schemas Count}}
    Json: {description: Any JSON.}
    Field: {type: string, description: A dotted path into JSON. An array stands for its elements., pattern: '^[^.]+(\.[^.]+)*$', maxLength: 256, examples: [items.sku]}
    Ladder: {type: array, description: The waits between tries., maxItems: 100, items: !schemas Duration, examples: [[1s, 5s, 1m]]}
    Start:
      description: A place in a feed.
      anyOf: [{type: string, enum: [start, now]}, !schemas Time]
    Headers: {type: object, description: Sent with every request. Their values are never shown., additionalProperties: {type: [string, "null"]}}
    HttpUrl: {type: string, pattern: "^ *[Hh][Tt][Tt][Pp][Ss]?://.", description: Its password and query are never shown.}
