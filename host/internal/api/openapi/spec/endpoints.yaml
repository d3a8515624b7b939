paths:
  /v1/endpoints:
    get:
      operationId: listEndpoints
      tags: [endpoints]
      summary: List endpoints
      parameters: [!parameters Limit, !parameters Cursor]
      responses:
        "200": {description: A page of endpoints., content: {application/json: {schema: !schemas EndpointPage}}}
  /v1/endpoints/{name}:
    put:
      operationId: putEndpoint
      tags: [endpoints]
      summary: Name a URL that may be called
      parameters: &name [{name: name, in: path, required: true, description: The endpoint's name., schema: !schemas Name, example: payments}]
      requestBody:
        required: true
        content: {application/json: {schema: !schemas EndpointDefinition, example: {url: "https://payments.example/v2", headers: {X-Tenant: eu}}}}
      responses:
        "200":
          description: The endpoint.
          content: {application/json: {schema: !schemas Endpoint}}
          links: {delete: {operationId: deleteEndpoint, parameters: {name: $request.path.name}}}
    delete:
      operationId: deleteEndpoint
      tags: [endpoints]
      summary: Delete an endpoint
      parameters: *name
      responses:
        "204": {description: It is deleted.}
        "404": "`unknown_endpoint`."
components:
  schemas:
    EndpointDefinition: !optional
      type: object
      required: [url]
      additionalProperties: false
      properties: {url: !schemas HttpUrl, headers: !schemas Headers}
    Endpoint:
      type: object
      required: [name, url]
      properties:
        name: {type: string}
        url: {type: string}
        headers: {type: array, items: {type: string}, description: Only their names.}
    EndpointPage: !page Endpoint
