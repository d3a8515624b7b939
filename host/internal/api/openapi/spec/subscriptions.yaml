paths:
  /v1/subscriptions:
    get:
      operationId: listSubscriptions
      tags: [subscriptions]
      summary: List subscriptions
      parameters: [!parameters Limit, !parameters Cursor]
      responses:
        "200": {description: A page of subscriptions., content: {application/json: {schema: !schemas SubscriptionPage}}}
  /v1/subscriptions/{name}:
    put:
      operationId: putSubscription
      tags: [subscriptions]
      summary: Make or change a subscription
      description: A repeat changes the filter, ladder and sink, and keeps the cursor. Secrets must be sent each time.
      parameters: &name [!parameters Subscription]
      requestBody:
        required: true
        content: {application/json: {schema: !schemas SubscriptionDefinition, example: {source: {topic: scores}, sink: {pull: {}}}}}
      responses:
        "200": {description: It was changed., content: &subscription {application/json: {schema: !schemas Subscription}}}
        "201":
          description: It was made.
          content: *subscription
          links:
            get: {operationId: getSubscription, parameters: &same {name: $request.path.name}}
            pull: {operationId: pull, parameters: *same}
            rewind: {operationId: rewindSubscription, parameters: *same}
            delete: {operationId: deleteSubscription, parameters: *same}
        "404": "`unknown_type`, `unknown_event` or `unknown_command`."
        "409": "`source_changed` or `too_many_subscriptions`."
    get:
      operationId: getSubscription
      tags: [subscriptions]
      summary: Read a subscription and its lag
      parameters: *name
      responses:
        "200": {description: "The subscription, without its secrets.", content: *subscription}
        "404": &unknown "`unknown_subscription`."
    delete:
      operationId: deleteSubscription
      tags: [subscriptions]
      summary: Delete a subscription
      parameters: *name
      responses: &done
        "204": {description: Done.}
        "404": *unknown
  /v1/subscriptions/{name}/pause:
    post: {operationId: pauseSubscription, tags: [subscriptions], summary: Pause a subscription, parameters: *name, responses: *done}
  /v1/subscriptions/{name}/resume:
    post: {operationId: resumeSubscription, tags: [subscriptions], summary: Resume a subscription, parameters: *name, responses: *done}
  /v1/subscriptions/{name}/rewind:
    post:
      operationId: rewindSubscription
      tags: [subscriptions]
      summary: Move a subscription's cursor
      description: All entries from there on come again, and earlier receipts do nothing.
      parameters: *name
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [to], additionalProperties: false, properties: {to: !schemas Start}}
            example: {to: start}
      responses: *done
  /v1/subscriptions/{name}/pull:
    post:
      operationId: pull
      tags: [subscriptions]
      summary: Lease entries
      description: While an entry is leased, no other consumer gets a later one of its key, unless the sink is unordered.
      parameters:
        - !parameters Subscription
        - {name: max, in: query, description: "The most entries. More than 10,000 counts as 10,000.", schema: {type: integer, format: int64, minimum: 1, default: 100}}
        - {name: wait, in: query, description: "How long to wait for the first, 5m at most. By default it does not.", schema: !schemas Duration}
        - {name: lease, in: query, description: "From 1ms to 12h. By default, the sink's.", allowEmptyValue: true, schema: !schemas Duration}
      responses:
        "200":
          description: "Up to `max` entries, or about 8 MiB."
          content:
            application/json:
              schema: {type: object, required: [items], properties: {items: {type: array, items: !schemas LeasedEntry}}}
        "404": *unknown
        "409": &notPull "`not_pull`: the subscription has another sink."
  /v1/subscriptions/{name}/ack:
    post:
      operationId: ack
      tags: [subscriptions]
      summary: Acknowledge entries
      description: It counts even if the lease has ended.
      parameters: *name
      requestBody: &receipts {required: true, content: {application/json: {schema: !schemas Receipts, example: {receipts: []}}}}
      responses: &settled
        "204": {description: It is durable.}
        "404": *unknown
        "409": *notPull
  /v1/subscriptions/{name}/nack:
    post:
      operationId: nack
      tags: [subscriptions]
      summary: Report entries as failed
      description: Each comes again after the ladder's next step, or becomes a dead letter.
      parameters: *name
      requestBody: *receipts
      responses: *settled
  /v1/subscriptions/{name}/extend:
    post:
      operationId: extendLeases
      tags: [subscriptions]
      summary: Start leases again
      parameters: *name
      requestBody: *receipts
      responses:
        "204": {description: They are extended.}
        "404": *unknown
        "409": "`lease_ended` or `not_pull`."
components:
  parameters:
    Subscription: {name: name, in: path, required: true, description: The subscription's name., schema: !schemas Name, example: audit}
  schemas:
    Entry:
      description: An event of a type, or a message of a topic.
      type: object
      required: [id, key, name, data, time]
      properties: &entry
        id: {type: string, description: The same on every delivery.}
        type: !schemas Name Of an event.
        seq: !schemas Count Of an event.
        key: {type: string, description: "The actor's id, or the message's key."}
        name: {type: string, description: "The event's name, or the topic."}
        data: !schemas Json
        time: !schemas Time
    LeasedEntry:
      type: object
      required: [id, key, name, data, time, receipt]
      properties:
        <<: *entry
        receipt: {type: string}
        traceparent: {type: string, description: Only if it is traced.}
        tracestate: {type: string}
    Receipts: !optional
      type: object
      required: [receipts]
      additionalProperties: false
      properties:
        receipts: {type: array, items: {type: string, minLength: 1}, description: Each as a pull gave it.}
        error: {type: string, description: "For a nack, what went wrong."}
        lease: !schemas Duration For an extension, its length.
    SubscriptionDefinition: !optional
      type: object
      required: [source, sink]
      additionalProperties: false
      properties: &definition
        source: !schemas Origin
        from: !schemas Start
        filter: !schemas Filter
        retry_after: !schemas Ladder
        sink: !schemas Sink
    Subscription:
      type: object
      required: [name, source, from, retry_after, sink, paused, status, lag]
      properties:
        name: !schemas Name
        <<: *definition
        paused: {type: boolean}
        paused_by: {type: string, enum: [restore]}
        status: {type: string, enum: [running, paused, failing]}
        lag: !schemas Count The entries that are neither delivered nor set aside.
        lag_is_upper_bound: {type: boolean}
        error: {type: string}
    SubscriptionPage: !page Subscription
    Origin:
      description: A type's events, or a topic.
      oneOf:
        - {type: object, required: [type], additionalProperties: false, properties: {type: !schemas Name}}
        - {type: object, required: [topic], additionalProperties: false, properties: {topic: !schemas Name}}
    Filter: !optional
      description: Each part that is given must hold, and a list is "any of".
      type: object
      additionalProperties: false
      properties:
        names: {type: array, minItems: 1, items: !schemas Name, description: Of events.}
        keys: {type: array, minItems: 1, items: {type: string}}
        key_prefix: {type: string}
        data:
          description: The values that fields must have.
          type: object
          propertyNames: !schemas Field
          additionalProperties:
            anyOf: [&scalar {type: [string, number, boolean, "null"]}, {type: array, minItems: 1, items: *scalar}]
    Sink:
      description: Where entries go. It has exactly one of these.
      type: object
      minProperties: 1
      maxProperties: 1
      additionalProperties: false
      properties:
        pull: !schemas PullSink
        actor: !schemas ActorSink
        webhook: !schemas WebhookSink
        postgres: !schemas PostgresSink
        nats: !schemas NatsSink
        kafka: !schemas KafkaSink
    SinkBatch: {type: integer, minimum: 0, maximum: 10000, description: The most entries in one delivery. Zero is the default.}
    PullSink: !optional
      type: [object, "null"]
      additionalProperties: false
      properties:
        lease: !schemas Duration From 1ms to 12h; 30s by default.
        ordered: {type: boolean, description: "If false, entries go to whoever asks, whatever their keys."}
    ActorSink:
      description: Tells each entry's data to the actor whose id is its key, exactly once.
      type: object
      required: [type, command]
      additionalProperties: false
      properties: {type: !schemas Name, command: !schemas Name}
    WebhookSink: !optional
      type: object
      required: [url]
      additionalProperties: false
      properties:
        url: !schemas HttpUrl
        secret: {type: string, description: "`whsec_` and a key in base64, to sign as Standard Webhooks does."}
        headers: !schemas Headers
        batch: !schemas SinkBatch
    PostgresSink: !optional
      description: It has either a table or statements.
      type: object
      required: [url]
      additionalProperties: false
      properties:
        url: {type: string, pattern: "^ *postgres(ql)?:", description: A libpq URL.}
        table: {type: string, description: "`NAME` or `SCHEMA.NAME`, which gets a row for each entry."}
        statements:
          description: The SQL to run for each name of an event or topic, or for `*`.
          type: object
          additionalProperties: {anyOf: [{type: string}, {type: array, items: {type: string}}]}
        batch: !schemas SinkBatch
    NatsSink: !optional
      type: object
      required: [subject]
      additionalProperties: false
      properties:
        subject: {type: string, minLength: 1, description: "A token may be `{type}`, `{name}` or `{key}`.", examples: ["orders.{name}.{key}"]}
        url: {type: string, description: "With none, messages go to the clients of the hosts' own ports."}
        token: {type: string}
        user: {type: string}
        password: {type: string}
        creds: {type: string, description: The text of a `.creds` file.}
        ca: {type: string, description: "The certificates to trust, in PEM."}
        jetstream: {type: boolean, description: Waits until a stream has stored each message.}
        batch: !schemas SinkBatch
