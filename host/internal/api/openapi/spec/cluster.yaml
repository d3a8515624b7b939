paths:
  /v1/cluster:
    get:
      operationId: getCluster
      tags: [cluster]
      summary: List the hosts and partitions
      description: As this host last heard, up to 200 ms ago. A standalone host is a cluster of one.
      responses:
        "200": {description: The cluster., content: {application/json: {schema: !schemas Cluster}}}
  /v1/cluster/partitions/{id}/split:
    post:
      operationId: splitPartition
      tags: [cluster]
      summary: Split a partition
      description: The cluster shows the halves, under new ids, when it is done.
      parameters: [{name: id, in: path, required: true, description: The partition's id., schema: {type: integer, minimum: 0}}]
      responses:
        "202": &started
          description: It is under way. This is the cluster as it stands.
          headers: {Location: {description: Where to follow it., required: true, schema: {type: string}}}
          content: {application/json: {schema: !schemas Cluster}}
        "404": "`unknown_partition`."
        "409": It cannot be split, as with `too_narrow`.
  /v1/cluster/hosts/{name}/drain:
    post:
      operationId: drainHost
      tags: [cluster]
      summary: Have a host hand over what it owns
      parameters: &name [{name: name, in: path, required: true, description: The host's name., schema: {type: string, minLength: 1}}]
      responses: &changed
        "202": *started
        "404": &unknown "`unknown_host`."
        "409": "`too_few_hosts` would remain."
    delete:
      operationId: undrainHost
      tags: [cluster]
      summary: Let a drained host own partitions again
      parameters: *name
      responses:
        "204": {description: It may again.}
        "404": *unknown
  /v1/cluster/hosts/{name}:
    delete:
      operationId: removeHost
      tags: [cluster]
      summary: Remove a host
      description: It leaves the list once its copies have moved.
      parameters: *name
      responses: *changed
  /v1/compact:
    post:
      operationId: compact
      tags: [cluster]
      summary: Take all that was erased or has expired off every disk
      description: It gets 503 if a host is down.
      responses:
        "200":
          description: It is gone. A client that accepts JSON Lines gets the progress first.
          content:
            application/json: {schema: !schemas Compaction}
            application/x-ndjson:
              schema: {type: string}
              x-item-schema:
                anyOf:
                  - {type: object, required: [progress], properties: {progress: {type: string}}}
                  - !schemas Compaction
                  - !schemas ProblemLine
components:
  schemas:
    Cluster:
      type: object
      required: [hosts, partitions]
      properties:
        hosts: {type: array, items: !schemas Host}
        partitions: {type: array, items: !schemas Partition}
    Host:
      type: object
      required: [name, up, draining]
      properties:
        name: {type: string}
        up: {type: boolean}
        draining: {type: boolean}
        removing: {type: boolean}
        note: {type: string, description: Why it may own nothing.}
    Partition:
      type: object
      required: [id, owner, epoch, term, actors, lag, share, journal_bytes, splitting, replicas]
      properties:
        id: {type: integer, minimum: 0}
        owner: {type: string, description: Empty between owners.}
        epoch: !schemas Count Counts owners.
        term: !schemas Count Counts elections.
        actors: !schemas Count Those with events.
        lag: !schemas Count In records.
        share: {type: number, description: Its part of all ids.}
        journal_bytes: !schemas Count
        splitting: {type: boolean}
        replicas:
          type: array
          items: {type: object, required: [host, up, lag], properties: {host: {type: string}, up: {type: boolean}, lag: !schemas Count}}
    Compaction:
      type: object
      required: [hosts, partitions]
      properties: {hosts: {type: array, items: {type: string}}, partitions: !schemas Count}
