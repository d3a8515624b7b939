paths:
  /v1/actors/{type}/{id}/{command}:
    post:
      operationId: sendCommand
      tags: [commands]
      summary: Ask or tell an actor
      description: An ask waits for the reply. With the header `Prefer` it is a tell, which is answered once it is durable.
      parameters:
        - !parameters Type
        - !parameters ActorId
        - {name: command, in: path, required: true, description: One of the type's public commands., schema: !schemas Name, example: create}
        - !parameters IdempotencyKey
        - !parameters Prefer
        - !parameters Timeout
        - !parameters Delay
        - !parameters At
        - !parameters Prepare
        - !parameters Check
        - !parameters CheckAfter
        - !parameters Traceparent
        - !parameters Tracestate
      requestBody:
        description: What the command's schema allows, up to 1 MiB.
        content:
          application/json:
            schema: !schemas Json
            example: {customer: c-1, items: [{sku: tea, qty: 2, price_cents: 250}]}
      responses:
        "200":
          description: The reply to an ask.
          headers: {Message-Id: {description: The id to look it up by., required: true, schema: !schemas MessageId}}
          content: {application/json: {schema: !schemas Json, example: {status: created}}}
          links:
            state: {operationId: getState, parameters: &actor {type: $request.path.type, id: $request.path.id}}
            events: {operationId: listEvents, parameters: *actor}
            message: {operationId: getMessage, parameters: {message_id: $response.header.Message-Id}}
        "202": !responses Accepted
        "404": "`unknown_type`, `unknown_command` or `unknown_endpoint`. The detail names the near matches."
        "409": "`key_reused` with another request; or the ask ended as `stopped`, `erased`, `cancelled`, `skipped`, `stash_expired` or `no_reply`."
        "422": The behaviour rejected it, with its own `code` and `detail`. Nothing changed.
        "500": !responses Failed
  /v1/batch:
    post:
      operationId: sendBatch
      tags: [commands]
      summary: Send many commands
      description: It is not a transaction. Lines for one actor are handled in order, and after a 429, 503 or 504 that actor's later lines are refused too.
      parameters: [!parameters Timeout, !parameters Traceparent, !parameters Tracestate]
      requestBody:
        description: JSON Lines, up to 64 MiB. Blank lines are skipped.
        content:
          application/x-ndjson:
            schema: {type: string}
            x-item-schema: !schemas BatchLine
            example: |
              {"type":"counter","id":"a","command":"add","body":{"by":1},"idempotency_key":"k-1"}
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "200":
          description: A line for each line, in the same order. A bad line gets its own 400.
          content: {application/x-ndjson: {schema: {type: string}, x-item-schema: !schemas BatchAnswer}}
components:
  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat gets the first answer, and has no second effect. The key belongs to the actor or topic, and is kept for 24 hours by default.
      schema: {type: string, maxLength: 512}
    Prefer:
      name: Prefer
      in: header
      description: "`respond-async` makes it a tell. Other preferences are ignored."
      schema: {type: string}
    Traceparent: {name: traceparent, in: header, description: The W3C trace that its turns belong to. A malformed one is ignored., schema: {type: string}}
    Tracestate: {name: tracestate, in: header, description: Goes with `traceparent`., schema: {type: string}}
    Timeout: {name: timeout, in: query, description: "How long an ask waits, from 1ms; 30s by default. In a batch it is for each 1,024 lines.", schema: !schemas Duration}
    Delay: {name: delay, in: query, description: "Holds a tell or a publish back for this long. Not with `at`.", schema: !schemas Duration}
    At: {name: at, in: query, description: Holds a tell or a publish back until then., schema: !schemas Time}
    Prepare: {name: prepare, in: query, description: Holds a tell or a publish until it is committed., allowEmptyValue: true, schema: {type: boolean}}
    Check:
      name: check
      in: query
      description: "Whom to ask about a prepared message that stays undecided: `endpoint:NAME` or `actor:TYPE/ID/COMMAND`."
      schema: {type: string, pattern: "^(endpoint:.|actor:[^/]+/.*/)"}
    CheckAfter: {name: check_after, in: query, description: The time between check-backs of a prepared message., schema: !schemas Duration}
  responses:
    Accepted:
      description: The message is durable.
      headers:
        Location: {description: Where to look it up., required: true, schema: {type: string}}
        Preference-Applied: {description: Set for a tell., schema: {type: string, enum: [respond-async]}}
      content: {application/json: {schema: !schemas Receipt}}
      links:
        message: {operationId: getMessage, parameters: &message {message_id: "$response.body#/message_id"}}
        commit: {operationId: commitMessage, parameters: *message}
        cancel: {operationId: cancelMessage, parameters: *message}
    Failed:
      description: "The behaviour failed, and nothing changed: `panic`, `trap`, `out_of_fuel`, `out_of_memory`, `invalid_effect` and others."
      content: {application/problem+json: {schema: !schemas Problem}}
  schemas:
    Receipt: {type: object, required: [message_id], properties: {message_id: !schemas MessageId}}
    BatchLine:
      type: object
      required: [type, id, command]
      additionalProperties: false
      properties:
        type: !schemas Name
        id: !schemas Id
        command: !schemas Name
        body: !schemas Json
        idempotency_key: !schemas Id
        tell: {type: boolean}
        delay: !schemas Duration
        at: !schemas Time
        traceparent: {type: string}
        tracestate: {type: string}
    BatchAnswer:
      type: object
      required: [status, body]
      properties:
        status: {type: integer, description: What the command would have got by itself.}
        body: {description: "The reply, the receipt or the problem."}
