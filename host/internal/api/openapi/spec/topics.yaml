paths:
  /v1/topics:
    get:
      operationId: listTopics
      tags: [topics]
      summary: List topics
      parameters: [!parameters Limit, !parameters Cursor]
      responses:
        "200": {description: A page of topics., content: {application/json: {schema: !schemas TopicSizePage}}}
  /v1/topics/{topic}:
    post:
      operationId: publish
      tags: [topics]
      summary: Publish a message
      parameters:
        - !parameters Topic
        - {name: key, in: query, description: Messages of one key stay in order., schema: {type: string, maxLength: 512}, example: ada}
        - !parameters IdempotencyKey
        - !parameters Delay
        - !parameters At
        - !parameters Prepare
        - !parameters Check
        - !parameters CheckAfter
        - !parameters Traceparent
        - !parameters Tracestate
      requestBody:
        description: Up to 1 MiB.
        content: {application/json: {schema: !schemas Json, example: {by: 3}}}
      responses:
        "202": !responses Accepted
        "404": What `check` names does not exist.
        "409": &reused "`key_reused` with another request."
    get:
      operationId: getTopic
      tags: [topics]
      summary: Read a topic's size and settings
      parameters: &topic [!parameters Topic]
      responses: &described
        "200": {description: The topic., content: {application/json: {schema: !schemas Topic}}}
    patch:
      operationId: updateTopic
      tags: [topics]
      summary: Change how much of a topic is kept
      description: A `null` goes back to the default. What a subscription has yet to deliver is never dropped.
      parameters: *topic
      requestBody: {content: {application/json: {schema: !schemas TopicSettings, example: {max_age: 72h, max_bytes: 10GiB}}}}
      responses: *described
  /v1/topics/{topic}/batch:
    post:
      operationId: publishBatch
      tags: [topics]
      summary: Publish many messages
      description: One bad line refuses them all. After a 504, a repeat under the same key adds only those that are missing.
      parameters: [!parameters Topic, !parameters IdempotencyKey, !parameters Traceparent, !parameters Tracestate]
      requestBody:
        description: JSON Lines, up to 64 MiB and a million lines.
        content:
          application/x-ndjson:
            schema: {type: string}
            x-item-schema: !schemas TopicLine
            example: |
              {"key":"ada","data":{"by":3}}
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "202": {description: They are durable., content: {application/json: {schema: !schemas Counted}}}
        "409": *reused
components:
  parameters:
    Topic: {name: topic, in: path, required: true, description: A topic needs no creating., schema: !schemas Name, example: scores}
  schemas:
    TopicLine: !optional
      type: object
      required: [data]
      additionalProperties: false
      properties: {key: {type: string, maxLength: 512}, data: !schemas Json}
    TopicSize:
      type: object
      required: [topic, messages, bytes]
      properties: &size {topic: !schemas Name, messages: !schemas Count, bytes: !schemas Count}
    TopicSizePage: !page TopicSize
    Topic:
      type: object
      required: [topic, messages, bytes, max_age, max_bytes]
      properties:
        <<: *size
        max_age: !schemas Duration
        max_bytes: {anyOf: [!schemas Bound, {type: "null"}]}
    TopicSettings: !optional
      type: object
      additionalProperties: false
      properties:
        max_age: !schemas Duration 168h by default.
        max_bytes:
          description: In each partition. There is no limit by default.
          anyOf: [!schemas Bound, {type: string, pattern: "^[0-9.]+ *[A-Za-z]* *$", examples: [10GiB]}]
