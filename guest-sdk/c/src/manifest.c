#include "handlers.h"
#include "json.h"
#include "snapshot.h"

WA_STRUCT(Entry, (wa_json, schema), (wa_json, reply, WA_OPTIONAL), (bool, private, WA_OPTIONAL));
WA_MAP(Entries, Entry);
WA_LIST(Words, wa_text);
WA_STRUCT(Defaults, (wa_text, on_failure, WA_OPTIONAL), (Words, retry_after, WA_OPTIONAL),
          (Words, indexes, WA_OPTIONAL), (int64_t, keep_events, WA_OPTIONAL), (wa_text, expire_after, WA_OPTIONAL));
WA_STRUCT(Upcaster, (wa_text, event), (wa_text, as), (wa_json, schema));
WA_LIST(Upcasters, Upcaster);
WA_STRUCT(Manifest, (wa_text, type), (Entries, commands), (Entries, events), (Entries, queries), (wa_json, state),
          (Upcasters, upcasters, WA_OPTIONAL), (wa_text, snapshot_version, WA_OPTIONAL),
          (Words, snapshot_migrations, WA_OPTIONAL), (Defaults, defaults, WA_OPTIONAL));

static Entries entries_of(const wa_table *table) {
    Entries entries = {0};
    for (size_t i = 0; i < table->handlers.len; i++) {
        const wa_part *part = table->handlers.at[i].part;
        // A callback's body may have been written by an earlier build.
        bool is_callback = part->kind >= WA_PART_ANSWER && part->kind <= WA_PART_CHILD_FAILED;
        Entry *entry = wa_put(&entries, table->handlers.at[i].name);
        wa_rigour rigour = part->is_open || is_callback ? WA_LAX : WA_CLOSED;
        entry->schema = wa_schema_of(wa_input_of(part), part->kind == WA_PART_EVENT ? WA_STORED : rigour);
        entry->private = part->is_private || is_callback;
        if (part->reply) entry->reply = wa_schema_of(part->reply, WA_CLOSED);
    }
    return entries;
}

static Words words_of(const wa_part *part) {
    Words words = {0};
    const char *rest = part ? part->setting : "";
    for (wa_text word = wa_next_word(&rest); word.len; word = wa_next_word(&rest)) wa_push(&words, word);
    return words;
}

static Defaults defaults_of(const wa_handlers *handlers) {
    static const char *const directives[] = {"", "restart", "resume", "stop", "escalate"};
    Defaults defaults = {.retry_after = words_of(handlers->retry_after), .indexes = words_of(handlers->indexes)};
    if (handlers->on_failure) defaults.on_failure = wa_view(directives[handlers->on_failure->directive]);
    if (handlers->keep_events) defaults.keep_events = handlers->keep_events->count;
    if (handlers->expire_after) defaults.expire_after = wa_view(handlers->expire_after->setting);
    return defaults;
}

// With the shape in it, changing the state's type and not the version costs only a replay.
wa_text wa_snapshot_version(const char *version, const wa_type *state) {
    return wa_format("%s+c%016llx", version, (unsigned long long)wa_shape(state));
}

void wa_write_manifest(wa_buffer *out, const wa_handlers *handlers) {
    const wa_type *state = handlers->definition->state;
    Manifest manifest = {
        .type = wa_view(handlers->definition->type_name),
        .commands = entries_of(&handlers->commands),
        .events = entries_of(&handlers->events),
        .queries = entries_of(&handlers->queries),
        .state = wa_schema_of(state, WA_CLOSED),
        .defaults = defaults_of(handlers),
    };
    if (handlers->snapshot_version) {
        manifest.snapshot_version = wa_snapshot_version(handlers->snapshot_version->setting, state);
    }
    for (size_t i = 0; i < handlers->upcasters.handlers.len; i++) {
        wa_handler old = handlers->upcasters.handlers.at[i];
        wa_push(&manifest.upcasters, {wa_view(old.part->name), old.name, wa_schema_of(old.part->input, WA_STORED)});
    }
    for (size_t i = 0; i < handlers->migrations.handlers.len; i++) {
        wa_push(&manifest.snapshot_migrations, handlers->migrations.handlers.at[i].name);
    }
    wa_write_json(out, WA_OF(Manifest, &manifest));
}
