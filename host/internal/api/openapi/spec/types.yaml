paths:
  /v1/types:
    get:
      operationId: listTypes
      tags: [types]
      summary: List the deployed types
      parameters: [!parameters Limit, !parameters Cursor]
      responses:
        "200":
          description: A page of types.
          content: {application/json: {schema: !schemas DeploymentPage}}
          links:
            first: {operationId: getType, parameters: &first {type: "$response.body#/items/0/type"}}
            actors: {operationId: listActors, parameters: *first}
            versions: {operationId: listVersions, parameters: *first}
    post:
      operationId: deployModule
      tags: [types]
      summary: Deploy a module as the type that it declares
      parameters: [!parameters Force, !parameters Share]
      requestBody: !requestBodies Module
      responses: &deployed
        "200": {description: It was already current., content: &deployment {application/json: {schema: !schemas Deployment}}}
        "201":
          description: Every host uses it from the next turn on.
          content: *deployment
          links: {type: {operationId: getType, parameters: {type: "$response.body#/type"}}}
        "404": "`unknown_type`, for a share of a type that has no version yet."
        "409": "`incompatible_module`: it could not read a stored event, or a waiting command."
  /v1/types/{type}/module:
    put:
      operationId: deployType
      tags: [types]
      summary: Deploy a module as this type
      parameters: [!parameters Type, !parameters Force, !parameters Share]
      requestBody: !requestBodies Module
      responses: *deployed
  /v1/types/{type}:
    get:
      operationId: getType
      tags: [types]
      summary: Read a type's settings and schemas
      parameters: &type [!parameters Type]
      responses: &described
        "200": {description: The type., content: {application/json: {schema: !schemas Type}}}
        "404": &unknownType "`unknown_type`. The detail names the near matches."
    patch:
      operationId: updateType
      tags: [types]
      summary: Change a type's settings
      description: They outlast deploys. A `null` goes back to the module's default.
      parameters: *type
      requestBody: {content: {application/json: {schema: !schemas TypeSettings, example: {on_failure: restart, retry_after: [1s, 5s]}}}}
      responses: *described
  /v1/types/{type}/openapi.json:
    get:
      operationId: getTypeOpenApi
      tags: [types]
      summary: Describe one type in OpenAPI
      description: Its public commands, queries, state and events, with the schemas of its current module.
      parameters: *type
      responses:
        "200": {description: An OpenAPI 3.1 document., content: {application/json: {schema: {type: object}}}}
        "404": *unknownType
  /v1/types/{type}/versions:
    get:
      operationId: listVersions
      tags: [types]
      summary: List a type's versions
      parameters: [!parameters Type, !parameters Limit, !parameters Cursor]
      responses:
        "200":
          description: A page of versions, without their manifests.
          content: {application/json: {schema: !schemas VersionPage}}
          links:
            first: {operationId: getVersion, parameters: {type: $request.path.type, version: "$response.body#/items/0/version"}}
        "404": *unknownType
  /v1/types/{type}/versions/{version}:
    get:
      operationId: getVersion
      tags: [types]
      summary: Read a version, with its manifest
      parameters: [!parameters Type, !parameters Version]
      responses:
        "200": {description: The version., content: {application/json: {schema: !schemas Version}}}
        "404": &unknownVersion "`unknown_type` or `unknown_version`."
  /v1/types/{type}/versions/{version}/diff:
    get:
      operationId: diffVersions
      tags: [types]
      summary: Compare two versions' manifests
      parameters:
        - !parameters Type
        - !parameters Version
        - {name: from, in: query, description: "By default, the version that this one replaced.", allowEmptyValue: true, schema: !schemas VersionNumber}
      responses:
        "200": {description: What differs., content: {application/json: {schema: !schemas VersionDiff}}}
        "404": *unknownVersion
  /v1/types/{type}/rollout:
    post:
      operationId: setRollout
      tags: [types]
      summary: Change the share of a rollout
      description: At 100 the version becomes current.
      parameters: [!parameters Type, !parameters Force]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [share], additionalProperties: false, properties: {share: !schemas Share}}
            example: {share: 50}
      responses:
        "200": {description: The version that is rolled out., content: *deployment}
        "404": *unknownType
        "409": "`no_rollout` or `incompatible_module`."
  /v1/types/{type}/rollback:
    post:
      operationId: rollBack
      tags: [types]
      summary: Make an earlier version current
      description: With no `to` it ends a rollout, or else goes to the version that the current one replaced.
      parameters:
        - !parameters Type
        - !parameters Force
        - {name: to, in: query, description: The version to go to., schema: !schemas VersionNumber}
      responses:
        "200": {description: The version that is now current., content: *deployment}
        "404": *unknownVersion
        "409": "`no_previous_version` or `incompatible_module`."
  /v1/types/{type}/rehearse:
    post:
      operationId: rehearseType
      tags: [types]
      summary: Fold every actor's history under a module
      description: It compares the states with today's, and changes nothing.
      parameters: *type
      requestBody: !requestBodies Module
      responses: &rehearsed
        "200":
          description: The report. A client that accepts JSON Lines gets the progress first.
          content:
            application/json: {schema: !schemas Rehearsal}
            application/x-ndjson:
              schema: {type: string}
              x-item-schema:
                anyOf:
                  - {type: object, required: [progress], properties: {progress: !schemas Rehearsal}}
                  - !schemas Rehearsal
                  - !schemas ProblemLine
        "404": *unknownType
  /v1/rehearse:
    post:
      operationId: rehearseModule
      tags: [types]
      summary: Rehearse a module as the type that it declares
      requestBody: !requestBodies Module
      responses: *rehearsed
components:
  parameters:
    Force: {name: force, in: query, description: Skips the check that the module can read what is stored., allowEmptyValue: true, schema: {type: boolean}}
    Share: {name: share, in: query, description: Rolls the module out to only some of the actors., schema: !schemas Share}
    Version: {name: version, in: path, required: true, description: The version's number., schema: !schemas VersionNumber, example: 1}
  requestBodies:
    Module:
      description: A behaviour's Wasm file, up to 64 MiB.
      required: true
      content:
        application/wasm: &wasm {schema: {type: string, format: binary}}
        application/octet-stream: *wasm
  schemas:
    VersionNumber: {type: integer, minimum: 1, maximum: 4294967295, format: int64}
    Sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
    Share: {type: number, minimum: 0.01, maximum: 100, description: A percentage of the type's actors.}
    Deployment:
      type: object
      required: [type, version, sha256]
      properties:
        type: !schemas Name
        version: !schemas VersionNumber
        sha256: !schemas Sha256
        share: !schemas Share
    DeploymentPage: !page Deployment
    TypeSettings: !optional
      type: object
      additionalProperties: false
      properties: &settings
        on_failure: !schemas OnFailure
        retry_after: !schemas Ladder
        max_mailbox: !schemas Bound The depth at which callers get 429.
        fuel: {type: integer, format: int64, minimum: 1000000, maximum: 1000000000000, description: "For one handler, in about Wasm instructions."}
        memory_mb: {type: integer, minimum: 16, maximum: 2048, description: "For one instance, which holds many actors."}
        indexes: {type: array, maxItems: 16, items: !schemas Field, description: The fields of the state that actors can be found by.}
        max_rate: !schemas Rate
        keep_events:
          description: How many of its last events an actor keeps at least.
          anyOf: [!schemas Bound, {type: string, enum: [all]}]
        expire_after:
          description: How long an actor that has stopped itself is kept.
          anyOf: [!schemas Duration, {type: string, enum: [never]}]
    OnFailure: {type: string, enum: [restart, resume, stop, escalate], description: What happens when a tell fails.}
    Type:
      type: object
      required: [type, version, sha256, on_failure, retry_after, max_mailbox, fuel, memory_mb, indexes, commands, events, queries]
      properties:
        type: !schemas Name
        version: !schemas VersionNumber
        sha256: !schemas Sha256
        rollout: !schemas Deployment
        <<: *settings
        commands: &handlers {type: object, additionalProperties: !schemas Handler}
        events: *handlers
        queries: *handlers
        state: {description: The JSON Schema of the state.}
    Handler:
      type: object
      properties:
        schema: {description: The JSON Schema of the body.}
        reply: {description: The JSON Schema of the reply.}
        private: {type: boolean, description: Only actors and timers can send it.}
    Version:
      type: object
      required: [version, sha256, share, turns, failures]
      properties:
        version: !schemas VersionNumber
        sha256: !schemas Sha256
        time: !schemas Time
        previous: !schemas VersionNumber The one that was current when it was deployed.
        share: {type: number, minimum: 0, maximum: 100, description: The percentage of the actors that it runs now.}
        turns: !schemas Count Since each partition last changed its owner.
        failures: !schemas Count
        last_failure: {type: string}
        manifest: {type: object, description: What the module says of itself.}
    VersionPage: !page Version
    Difference:
      type: object
      required: [path]
      properties: {path: {type: string}, before: !schemas Json, after: !schemas Json}
    VersionDiff:
      type: object
      required: [from, to, differences]
      properties:
        from: !schemas Count Zero if there was none before.
        to: !schemas VersionNumber
        differences: {type: array, items: !schemas Difference}
    Rehearsal:
      type: object
      required: [actors, identical, different, failed, events, samples]
      properties:
        actors: !schemas Count
        identical: !schemas Count
        different: !schemas Count
        failed: !schemas Count
        events: !schemas Count
        samples:
          description: Up to ten actors that differ, and ten that fail.
          type: array
          items:
            type: object
            required: [id, seq]
            properties:
              id: !schemas Id
              seq: !schemas Count
              differences: {type: array, items: !schemas Difference}
              error: !schemas Failure
        refusal: {type: string, description: Why a deploy would get 409.}
