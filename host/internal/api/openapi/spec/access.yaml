paths:
  /v1/tokens:
    post:
      operationId: createToken
      tags: [access]
      summary: Make a token
      description: The answer has its secret, which is never shown again. With no list it reaches every actor, and with any only what its lists name.
      requestBody:
        required: true
        content: {application/json: {schema: !schemas TokenDefinition, example: {name: shop, role: call, types: [order], expires_in: 720h}}}
      responses:
        "201":
          description: It holds on every host that is in touch.
          content: {application/json: {schema: !schemas IssuedToken}}
          links: {revoke: {operationId: revokeToken, parameters: {id: "$response.body#/id"}}}
        "409": "`too_many_tokens`."
    get:
      operationId: listTokens
      tags: [access]
      summary: List the tokens that have not expired
      parameters: &paging [!parameters Limit, !parameters Cursor]
      responses:
        "200": {description: "A page of tokens, without their secrets.", content: {application/json: {schema: !schemas TokenPage}}}
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [access]
      summary: Revoke a token
      parameters: [{name: id, in: path, required: true, description: "Its id, or a name that only it has.", schema: {type: string, minLength: 1}, example: shop}]
      responses:
        "204": {description: It holds on no host.}
        "404": "`unknown_token`."
        "409": "`ambiguous_token`: several have that name."
  /v1/whoami:
    get:
      operationId: whoAmI
      tags: [access]
      summary: Describe the request's own token
      responses:
        "200": {description: The token., content: {application/json: {schema: !schemas Token}}}
  /v1/audit:
    get:
      operationId: listAudit
      tags: [access]
      summary: List admins' actions
      description: Newest first.
      parameters: *paging
      responses:
        "200": {description: A page of actions., content: {application/json: {schema: !schemas AuditRecordPage}}}
components:
  schemas:
    Role:
      type: string
      enum: [admin, call, read]
      description: "`call` may ask, tell, query, watch, publish and consume. `read` may look and change nothing."
    Rate: {type: number, minimum: 0, maximum: 1000000000, description: "Requests or commands a second, on each host, from 0.001. Zero is no limit."}
    TokenDefinition:
      type: object
      required: [name, role]
      additionalProperties: false
      properties:
        <<: &grant
          name: {type: string, minLength: 1, description: Who holds it.}
          role: !schemas Role
          types: &names {type: array, minItems: 1, maxItems: 1000, items: !schemas Name}
          ids: {type: array, minItems: 1, maxItems: 1000, items: !schemas Id}
          topics: *names
          subscriptions: *names
          endpoints: {<<: *names, description: Those that its check-backs may call.}
          max_rate: !schemas Rate
          max_open: !schemas Count The most requests under way on each host. Zero is no limit.
        name: {type: string, minLength: 1, maxLength: 128, description: Who will hold it.}
        max_rate: {anyOf: [!schemas Rate, &null {type: "null"}]}
        max_open: {anyOf: [!schemas Count, *null], description: The most requests under way on each host. Zero is no limit.}
        expires_in: {anyOf: [!schemas Duration, *null], description: By default it lasts.}
    Token:
      type: object
      required: [name, role]
      properties: &token
        id: {type: string, description: Only one that was made through the API has it.}
        <<: *grant
        created: !schemas Time
        expires: !schemas Time
    TokenPage: !page Token
    IssuedToken:
      type: object
      required: [token, id, name, role, created]
      properties:
        token: {type: string, description: The secret.}
        <<: *token
    AuditRecord:
      type: object
      required: [time, who, action, path, status, from]
      properties:
        time: !schemas Time
        who: {type: string, description: The token's name.}
        token_id: {type: string}
        action: {type: string, description: The method and the route.}
        path: {type: string}
        status: {type: integer}
        detail: !schemas Json
        host: {type: string}
        from: {type: string, description: The client's address.}
    AuditRecordPage: !page AuditRecord
