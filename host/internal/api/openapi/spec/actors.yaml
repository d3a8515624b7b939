paths:
  /v1/actors/{type}:
    get:
      operationId: listActors
      tags: [actors]
      summary: List or search a type's actors
      description: In order of id. A search sees every turn that was answered before it.
      parameters:
        - !parameters Type
        - !parameters Limit
        - !parameters Cursor
        - {name: prefix, in: query, description: Only those whose ids start with this., schema: {type: string}}
        - name: status
          in: query
          description: Only those with one of these.
          style: form
          explode: false
          schema: {type: array, minItems: 1, maxItems: 5, items: !schemas ActorStatus}
        - !parameters Where
      responses:
        "200":
          description: A page of actors.
          content: {application/json: {schema: !schemas ActorPage}}
          links:
            first: {operationId: getState, parameters: {type: $request.path.type, id: "$response.body#/items/0/id"}}
        "404": &unknownType "`unknown_type`. The detail names the near matches."
  /v1/types/{type}/count:
    get:
      operationId: countActors
      tags: [actors]
      summary: Count a type's actors
      description: With no condition, all that have an event.
      parameters: [!parameters Type, !parameters Where]
      responses:
        "200": {description: The count., content: {application/json: {schema: !schemas Counted}}}
        "404": *unknownType
  /v1/actors/{type}/{id}:
    get:
      operationId: getState
      tags: [actors]
      summary: Read an actor's state
      description: Now, or as today's code folds the first part of its history.
      parameters:
        - !parameters Type
        - !parameters ActorId
        - {name: seq, in: query, description: "The state after that many events. Not with `at`.", schema: !schemas Count}
        - {name: at, in: query, description: The state after the events up to then., schema: !schemas Time}
      responses:
        "200": {description: The state., content: {application/json: {schema: !schemas ActorState}}}
        "404": "`unknown_type`; `unknown_actor` if it has no event; `unknown_seq` or `history_trimmed` if that point is not in its history."
        "500": !responses Failed
    delete:
      operationId: eraseActor
      tags: [actors]
      summary: Erase an actor
      description: Its state, history, mail, timers, stored replies and dead letters are unreadable at once. A compaction takes them off the disks.
      parameters: &actor [!parameters Type, !parameters ActorId]
      responses:
        "204": {description: "It is erased, or never was."}
        "404": *unknownType
  /v1/actors/{type}/{id}/events:
    get:
      operationId: listEvents
      tags: [actors]
      summary: List an actor's events
      description: From the first that is kept, each as it was stored.
      parameters: &paged [!parameters Type, !parameters ActorId, !parameters Limit, !parameters Cursor]
      responses:
        "200": {description: A page of events., content: {application/json: {schema: !schemas EventPage}}}
        "404": &unknownActor "`unknown_type` or `unknown_actor`."
  /v1/actors/{type}/{id}/queries/{name}:
    get:
      operationId: runQuery
      tags: [actors]
      summary: Run a read-only query
      description: Its arguments are `args`, or else a parameter for each field.
      parameters:
        - !parameters Type
        - !parameters ActorId
        - {name: name, in: path, required: true, description: One of the type's queries., schema: !schemas Name, example: status}
        - {name: args, in: query, description: "All the arguments, as JSON.", schema: {type: string, contentMediaType: application/json}}
        - name: fields
          in: query
          description: Each argument by its name. A value is text if the query's schema says so, and otherwise JSON.
          style: form
          explode: true
          schema: {type: object, additionalProperties: {type: string}}
      responses:
        "200": {description: The query's result., content: {application/json: {schema: !schemas Json}}}
        "404": "`unknown_type`, `unknown_query` or `unknown_actor`."
        "422": The behaviour rejected it, with its own `code` and `detail`.
        "500": !responses Failed
  /v1/actors/{type}/{id}/timers:
    get:
      operationId: listTimers
      tags: [actors]
      summary: List an actor's timers
      parameters: *paged
      responses:
        "200": {description: A page of timers., content: {application/json: {schema: !schemas TimerPage}}}
        "404": *unknownActor
  /v1/actors/{type}/{id}/logs:
    get:
      operationId: listLogs
      tags: [actors]
      summary: List what an actor has logged lately
      description: Newest first.
      parameters: *paged
      responses:
        "200": {description: A page of lines., content: {application/json: {schema: !schemas LogLinePage}}}
        "404": *unknownType
  /v1/actors/{type}/{id}/export:
    get:
      operationId: exportActor
      tags: [actors]
      summary: Export an actor's history
      description: Each SDK's test kit replays it. It holds no mail or timers.
      parameters: *actor
      responses:
        "200":
          description: A head, and then each event.
          content:
            application/x-ndjson:
              schema: {type: string}
              x-item-schema: {anyOf: [!schemas ExportHead, !schemas Event, !schemas ProblemLine]}
        "404": *unknownActor
  /v1/actors/{type}/{id}/mailbox:
    get:
      operationId: getMailbox
      tags: [actors]
      summary: Say what an actor waits for
      parameters: *actor
      responses:
        "200": {description: The mailbox., content: {application/json: {schema: !schemas Mailbox}}}
        "404": *unknownActor
  /v1/actors/{type}/{id}/mailbox/resume:
    post:
      operationId: resumeActor
      tags: [actors]
      summary: Have an actor try its first message again, now
      parameters: *actor
      responses:
        "204": {description: It goes on.}
        "404": *unknownActor
  /v1/actors/{type}/{id}/mailbox/skip:
    post:
      operationId: skipMessage
      tags: [actors]
      summary: Make an actor's first message a dead letter
      parameters: *actor
      responses:
        "204": {description: It goes on with the next.}
        "404": *unknownActor
components:
  parameters:
    Where:
      name: where
      in: query
      description: 'Up to 32 conditions of equality on indexed fields. Each key is `where.` and a field, so `{"where.status":"paid"}` is sent as `where.status=paid`.'
      style: form
      explode: true
      schema: {type: object, maxProperties: 32, propertyNames: {pattern: '^where\..'}, additionalProperties: {type: string}}
  schemas:
    Address:
      type: object
      required: [type, id]
      properties: {type: {type: string}, id: {type: string}}
    ActorStatus: {type: string, enum: [idle, busy, retrying, stopped, undeployed]}
    Actor:
      type: object
      required: [type, id, seq, status, depth]
      properties:
        type: !schemas Name
        id: !schemas Id
        seq: !schemas Count How many events it has had.
        status: !schemas ActorStatus
        depth: !schemas Count How many messages wait.
    ActorPage: !page Actor
    ActorState:
      type: object
      required: [type, id, seq, state]
      properties:
        type: !schemas Name
        id: !schemas Id
        seq: !schemas Count How many events made this state.
        state: !schemas Json
    Event:
      type: object
      required: [seq, name, data, time]
      properties:
        seq: !schemas Count Its number in the actor's history, from 1.
        name: {type: string}
        data: !schemas Json
        time: !schemas Time
    EventPage: !page Event
    Timer:
      type: object
      required: [name, command, body, due, message_id]
      properties:
        name: {type: string}
        command: {type: string}
        body: !schemas Json
        due: !schemas Time
        every: !schemas Duration
        cron: {type: string}
        zone: {type: string}
        message_id: !schemas MessageId
    TimerPage: !page Timer
    LogLine:
      type: object
      required: [time, level, text]
      properties: {time: !schemas Time, level: {type: string, enum: [debug, info, warn, error]}, text: {type: string}}
    LogLinePage: !page LogLine
    Mailbox:
      type: object
      required: [status, depth, stashed, explanation]
      properties:
        status: !schemas ActorStatus
        depth: !schemas Count
        stashed: !schemas Count
        explanation: {type: string}
        advice: {type: string}
        head: !schemas Message
        parent: !schemas Address
    ExportHead:
      type: object
      required: [type, id, version, seq]
      properties:
        type: !schemas Name
        id: !schemas Id
        version: !schemas VersionNumber
        seq: !schemas Count The number of the last event.
        snapshot:
          description: Stands for the first events of a trimmed history.
          type: object
          required: [seq, format, data]
          properties: {seq: !schemas Count, format: {type: string}, data: {type: string, contentEncoding: base64}}
