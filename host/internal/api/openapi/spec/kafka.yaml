paths:
  /v1/sources:
    get:
      operationId: listSources
      tags: [sources]
      summary: List sources
      parameters: [!parameters Limit, !parameters Cursor]
      responses:
        "200": {description: A page of sources., content: {application/json: {schema: !schemas SourcePage}}}
  /v1/sources/{name}:
    put:
      operationId: putSource
      tags: [sources]
      summary: Read Kafka topics into actors
      description: A record's key is the actor's id, and its value the command's body. The source's place stays with its group, in Kafka.
      parameters: &name [{name: name, in: path, required: true, description: The source's name., schema: !schemas Name, example: orders}]
      requestBody:
        required: true
        content:
          application/json:
            schema: !schemas SourceDefinition
            example: {kafka: {brokers: ["kafka.example:9092"], topic: orders}, type: order, command: create}
      responses:
        "200": {description: It was changed., content: &source {application/json: {schema: !schemas Source}}}
        "201":
          description: It was made.
          content: *source
          links:
            get: {operationId: getSource, parameters: &same {name: $request.path.name}}
            delete: {operationId: deleteSource, parameters: *same}
        "404": "`unknown_type` or `unknown_command`."
        "409": "`group_taken` or `too_many_sources`."
    get:
      operationId: getSource
      tags: [sources]
      summary: Read a source and its lag
      parameters: *name
      responses:
        "200": {description: "The source, without its secrets.", content: *source}
        "404": &unknown "`unknown_source`."
    delete:
      operationId: deleteSource
      tags: [sources]
      summary: Delete a source
      parameters: *name
      responses: &done
        "204": {description: Done.}
        "404": *unknown
  /v1/sources/{name}/pause:
    post: {operationId: pauseSource, tags: [sources], summary: Pause a source, parameters: *name, responses: *done}
  /v1/sources/{name}/resume:
    post: {operationId: resumeSource, tags: [sources], summary: Resume a source, parameters: *name, responses: *done}
components:
  schemas:
    SourceDefinition: !optional
      description: It needs a `command`, a `command_header` or both.
      type: object
      required: [kafka, type]
      additionalProperties: false
      properties: &definition
        kafka: !schemas KafkaSource
        type: !schemas Name
        command: !schemas Name
        command_header: {type: string, description: "The record header that holds the command. `command` is then for records that lack it."}
    Source:
      type: object
      required: [name, kafka, type, status, lag]
      properties:
        name: !schemas Name
        <<: *definition
        paused: {type: boolean}
        paused_by: {type: string, enum: [restore]}
        status: {type: string, enum: [running, paused, failing]}
        error: {type: string}
        lag: {type: [integer, "null"], format: int64, description: In records. It is null while Kafka cannot say.}
        missed: !schemas Count Records that Kafka dropped before they were read.
    SourcePage: !page Source
    KafkaTopic: {type: string, pattern: "^[A-Za-z0-9_.-]+$", maxLength: 249}
    KafkaSource: !optional
      description: It has either `topic` or `topics`.
      type: object
      required: [brokers]
      additionalProperties: false
      properties:
        <<: &connection
          brokers: {type: array, minItems: 1, items: {type: string, pattern: ":[0-9]+$", description: "`HOST:PORT`."}}
          tls: !schemas Tls
          sasl: !schemas Sasl
          schema_registry: !schemas SchemaRegistry
        topic: !schemas KafkaTopic
        topics: {type: array, items: !schemas KafkaTopic}
        group: {type: string, maxLength: 255}
        from: !schemas Start Where to begin in a partition for which the group has no offset.
        decode_key: {type: boolean, description: Keys are in the registry's wire format too.}
    KafkaSink: !optional
      type: object
      required: [brokers, topic]
      additionalProperties: false
      properties:
        <<: *connection
        topic: !schemas KafkaTopic
        value: {type: string, enum: [entry, data], description: What a record's value holds.}
        schema: !schemas KafkaSchema
        batch: !schemas SinkBatch
    KafkaSchema: !optional
      description: The schema to encode by. With neither `avro` nor `protobuf`, it is the subject's latest.
      type: object
      additionalProperties: false
      properties:
        subject: {type: string, description: By default the topic and `-value`.}
        avro: !schemas Json
        protobuf: {type: string}
        message: {type: string, description: By default a Protobuf schema's first.}
        references:
          type: array
          items: {type: object, additionalProperties: false, properties: {name: {type: string}, subject: {type: string}, version: {type: integer}}}
    SchemaRegistry: !optional
      description: With one, values are in the Confluent wire format.
      type: object
      required: [url]
      additionalProperties: false
      properties: {url: !schemas HttpUrl, username: {type: string}, password: {type: string}, tls: !schemas Tls}
    Sasl:
      type: object
      required: [mechanism, username]
      additionalProperties: false
      properties:
        mechanism: {type: string, description: "`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`, in either case.", examples: [SCRAM-SHA-256]}
        username: {type: string, minLength: 1}
        password: {type: string, minLength: 1, description: "Needed, and never shown."}
    Tls: !optional
      description: Certificates and the key are PEM text. An empty object trusts the system's authorities.
      type: object
      additionalProperties: false
      properties: {ca: {type: string}, cert: {type: string}, key: {type: string}, server_name: {type: string}}
