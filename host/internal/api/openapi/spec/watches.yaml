paths:
  /v1/actors/{type}/{id}/watch:
    get:
      operationId: watchActor
      tags: [watches]
      summary: Watch an actor's events
      description: From its first event by default, and it need not exist yet. A position is a `seq`. The answer does not end.
      security: &security [{bearer: []}, {accessToken: []}]
      parameters: [!parameters Type, !parameters ActorId, !parameters After, !parameters LastEventId]
      responses:
        "101": !responses WebSocket
        "200":
          description: &stream Server-Sent Events, whose `id` is the position. One named `problem` holds a problem document, and is the last.
          content: {text/event-stream: {x-item-schema: !schemas Event}}
        "404": &unknownType "`unknown_type`."
  /v1/types/{type}/watch:
    get:
      operationId: watchType
      tags: [watches]
      summary: Watch the events of all a type's actors
      description: From now by default, and in order for each actor. The answer does not end.
      security: *security
      parameters: [!parameters Type, !parameters After, !parameters LastEventId]
      responses:
        "101": !responses WebSocket
        "200": &entries {description: *stream, content: {text/event-stream: {x-item-schema: !schemas Entry}}}
        "404": *unknownType
  /v1/topics/{topic}/watch:
    get:
      operationId: watchTopic
      tags: [watches]
      summary: Watch a topic's messages
      description: From now by default, and in order for each key. The answer does not end.
      security: *security
      parameters:
        - !parameters Topic
        - !parameters After
        - !parameters LastEventId
        - {name: key, in: query, description: Only those of this key., schema: !schemas Id}
      responses:
        "101": !responses WebSocket
        "200": *entries
components:
  parameters:
    After: {name: after, in: query, description: "`start`, `now`, or the last position that was seen.", schema: {type: string}}
    LastEventId: {name: Last-Event-ID, in: header, description: "The last position that was seen. It wins over `after`.", schema: {type: string}}
  responses:
    WebSocket:
      description: 'A WebSocket, if the request asked for one. The host sends `{"position","entry"}`, and takes commands as lines of a batch.'
