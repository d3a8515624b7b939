paths:
  /v1/messages/{message_id}:
    get:
      operationId: getMessage
      tags: [messages]
      summary: Look up a message
      description: A finished one is kept for 24 hours by default, and a dead letter until it is redriven or dropped.
      parameters: &message [!parameters MessageId]
      responses:
        "200": &found {description: The message., content: {application/json: {schema: !schemas Message}}}
        "404": &unknown "`unknown_message`."
    delete:
      operationId: cancelMessage
      tags: [messages]
      summary: Cancel a message that has not had its turn
      description: It can still be looked up, as `cancelled`.
      parameters: *message
      responses:
        "204": {description: It is cancelled.}
        "404": *unknown
        "409": "`already_handled`."
  /v1/messages/{message_id}/commit:
    post:
      operationId: commitMessage
      tags: [messages]
      summary: Release a prepared message
      parameters: *message
      responses:
        "204": {description: It is released.}
        "404": *unknown
        "409": "`not_prepared`: it never was, or was cancelled."
  /v1/actors/{type}/{id}/keys/{key}:
    get:
      operationId: getMessageByKey
      tags: [messages]
      summary: Look up a message by its idempotency key
      parameters:
        - !parameters Type
        - !parameters ActorId
        - {name: key, in: path, required: true, description: "The key, percent-encoded.", schema: !schemas Id, example: k-1}
      responses:
        "200": *found
        "404": "`unknown_type` or `unknown_message`."
  /v1/dead-letters:
    get:
      operationId: listDeadLetters
      tags: [messages]
      summary: List dead letters
      description: Oldest first.
      parameters: [!parameters Limit, !parameters Cursor, !parameters OfType, !parameters OfId, !parameters OfCommand, !parameters OfCode]
      responses:
        "200":
          description: A page of messages.
          content: {application/json: {schema: !schemas MessagePage}}
          links:
            redrive: {operationId: redriveDeadLetter, parameters: &first {message_id: "$response.body#/items/0/message_id"}}
            drop: {operationId: dropDeadLetter, parameters: *first}
  /v1/dead-letters/redrive:
    post:
      operationId: redriveDeadLetters
      tags: [messages]
      summary: Redrive all dead letters that match
      parameters: &filters [!parameters OfType, !parameters OfId, !parameters OfCommand, !parameters OfCode]
      responses: &counted
        "200": {description: How many there were., content: {application/json: {schema: !schemas Counted}}}
  /v1/dead-letters/drop:
    post:
      operationId: dropDeadLetters
      tags: [messages]
      summary: Drop all dead letters that match
      parameters: *filters
      responses: *counted
  /v1/dead-letters/{message_id}/redrive:
    post:
      operationId: redriveDeadLetter
      tags: [messages]
      summary: Redrive a dead letter
      description: It is queued as a tell, behind the actor's other mail.
      parameters: *message
      responses:
        "202": !responses Accepted
        "404": &notDead "`unknown_message` or `not_a_dead_letter`."
        "409": "It has nowhere to go: `unknown_subscription` or `no_actor`."
  /v1/dead-letters/{message_id}:
    delete:
      operationId: dropDeadLetter
      tags: [messages]
      summary: Drop a dead letter
      parameters: *message
      responses:
        "204": {description: It is dropped.}
        "404": *notDead
components:
  parameters:
    MessageId: {name: message_id, in: path, required: true, description: As a receipt or the header `Message-Id` gave it., schema: !schemas MessageId}
    OfType: {name: type, in: query, description: "Only those of this type, or of `subscription:NAME`.", schema: &filter {type: string, minLength: 1}}
    OfId: {name: id, in: query, description: Only those of this actor., schema: *filter}
    OfCommand: {name: command, in: query, description: Only those of this command., schema: *filter}
    OfCode: {name: code, in: query, description: Only those whose error has this code., schema: *filter}
  schemas:
    Failure:
      type: object
      required: [code, detail]
      properties: {code: {type: string}, detail: {type: string}}
    Message:
      type: object
      required: [message_id, status, type, id, command, time]
      properties:
        message_id: !schemas MessageId
        status: {type: string, enum: [scheduled, prepared, queued, done, rejected, dead, cancelled]}
        waiting: {type: string, enum: [next_event, reply, retry], description: "What a queued one waits for, if not just its turn."}
        type: {type: string, description: "A type, or `topic:NAME`, `subscription:NAME` or `endpoint:NAME`."}
        id: {type: string}
        command: {type: string}
        body: {description: Kept until it finishes.}
        time: !schemas Time
        due: !schemas Time
        attempts: !schemas Count
        reply: !schemas Json
        error: !schemas Failure
        idempotency_key: {type: string}
        sender: !schemas Address
        caused_by: !schemas MessageId
        trace_id: {type: string, description: The trace that it belongs to.}
        caused: {type: array, items: !schemas MessageId}
    MessagePage: !page Message
