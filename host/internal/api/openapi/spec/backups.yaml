paths:
  /v1/backup:
    post:
      operationId: takeBackup
      tags: [backups]
      summary: Download a backup of the whole cluster
      requestBody:
        description: None or `{}` for a full backup. With an earlier backup's manifest, it is an increment of that.
        content: {application/json: {schema: {type: object}, example: {}}}
      responses:
        "200":
          description: The file. One that fails on the way lacks its last chunk.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        "409": An increment cannot follow that backup; take a full one.
  /v1/backups:
    get:
      operationId: listBackupSchedules
      tags: [backups]
      summary: List backup schedules
      parameters: [!parameters Limit, !parameters Cursor]
      responses:
        "200": {description: A page of schedules., content: {application/json: {schema: !schemas BackupSchedulePage}}}
  /v1/backups/{name}:
    put:
      operationId: putBackupSchedule
      tags: [backups]
      summary: Back up to S3 on a schedule
      description: A new bucket or new keys are tried at once.
      parameters: &name [!parameters BackupSchedule]
      requestBody:
        required: true
        content:
          application/json:
            schema: !schemas BackupScheduleDefinition
            example: {every: 1h, s3: {endpoint: "https://s3.example", bucket: backups, access_key: ACCESS_KEY, secret_key: SECRET_KEY}}
      responses:
        "200": {description: It was changed., content: &schedule {application/json: {schema: !schemas BackupSchedule}}}
        "201":
          description: It was made.
          content: *schedule
          links:
            get: {operationId: getBackupSchedule, parameters: &same {name: $request.path.name}}
            delete: {operationId: deleteBackupSchedule, parameters: *same}
        "409": "`too_many_backup_schedules`."
    get:
      operationId: getBackupSchedule
      tags: [backups]
      summary: Read a backup schedule
      parameters: *name
      responses:
        "200": {description: "The schedule, without its credentials.", content: *schedule}
        "404": &unknown "`unknown_backup_schedule`."
    delete:
      operationId: deleteBackupSchedule
      tags: [backups]
      summary: Delete a backup schedule
      description: Its backups stay in their bucket.
      parameters: *name
      responses: &done
        "204": {description: Done.}
        "404": *unknown
  /v1/backups/{name}/pause:
    post: {operationId: pauseBackupSchedule, tags: [backups], summary: Pause a backup schedule, parameters: *name, responses: *done}
  /v1/backups/{name}/resume:
    post: {operationId: resumeBackupSchedule, tags: [backups], summary: Resume a backup schedule, parameters: *name, responses: *done}
  /v1/backups/{name}/run:
    post:
      operationId: runBackupSchedule
      tags: [backups]
      summary: Start a schedule's next backup now
      parameters:
        - !parameters BackupSchedule
        - {name: full, in: query, description: Begins a new chain., allowEmptyValue: true, schema: {type: boolean}}
      responses:
        "202": {description: It is under way., content: *schedule}
        "404": *unknown
components:
  parameters:
    BackupSchedule: {name: name, in: path, required: true, description: The schedule's name., schema: !schemas Name, example: hourly}
  schemas:
    BackupScheduleDefinition: !optional
      description: It has either `every` or `cron`.
      type: object
      required: [s3]
      additionalProperties: false
      properties:
        <<: &timing
          every: !schemas Duration At least 1s.
          cron: {type: string, examples: ["30 2 * * *"]}
          zone: {type: string, description: "The IANA time zone of `cron`, by default UTC."}
          full_every: {type: integer, minimum: 1, maximum: 1000, description: How many backups a chain has; 24 by default.}
          keep: {type: integer, minimum: 1, maximum: 1000, description: How many chains are kept; 7 by default.}
        s3: !optional
          type: object
          required: [endpoint, bucket, access_key, secret_key]
          additionalProperties: false
          properties:
            <<: &place
              endpoint: {type: string, pattern: "^https?://[^/]+/?$"}
              region: {type: string, description: By default the server is asked.}
              bucket: {type: string, minLength: 3, maxLength: 63}
              prefix: {type: string}
              ca: {type: string, description: "The certificates to trust, in PEM."}
            access_key: {type: string, minLength: 1}
            secret_key: {type: string, minLength: 1}
            session_token: {type: string}
    BackupSchedule:
      type: object
      required: [name, s3, full_every, keep, status, paused, last_success]
      properties:
        name: !schemas Name
        <<: *timing
        s3: {type: object, required: [endpoint, bucket], properties: *place}
        status: {type: string, enum: [idle, running, paused, failing]}
        paused: {type: boolean}
        error: {type: string}
        last_success:
          type: [object, "null"]
          required: [time, address, full, bytes]
          properties: {time: !schemas Time, address: {type: string}, full: {type: boolean}, bytes: !schemas Count}
        next_run: !schemas Time
    BackupSchedulePage: !page BackupSchedule
