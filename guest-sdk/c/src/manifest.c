#include "handlers.h"
#include "json.h"
#include "snapshot.h"

WA_STRUCT(Entry, (wa_json, schema), (wa_json, reply, WA_OPTIONAL), (bool, private, WA_OPTIONAL));
WA_MAP(Entries, Entry);
WA_LIST(Words, wa_text);
WA_STRUCT(Defaults, (wa_text, on_failure, WA_OPTIONAL), (Words, retry_after, WA_OPTIONAL),
          (Words, indexes, WA_OPTIONAL));
WA_STRUCT(Manifest, (wa_text, type), (Entries, commands), (Entries, events), (Entries, queries), (wa_json, state),
          (wa_text, snapshot_version, WA_OPTIONAL), (Defaults, defaults, WA_OPTIONAL));

static wa_json schema_of(const wa_type *type, bool closed) {
    wa_buffer buffer = {0};
    wa_write_schema(&buffer, type, closed);
    wa_json schema = {wa_strn(buffer.bytes, buffer.len)};
    wa_buffer_free(&buffer);
    return schema;
}

static Entries entries_of(const wa_table *table) {
    Entries entries = {0};
    for (size_t i = 0; i < table->handlers.len; i++) {
        const wa_part *part = table->handlers.at[i].part;
        // A callback's body may have been written by an earlier build.
        bool is_callback = part->kind >= WA_PART_ANSWER && part->kind <= WA_PART_CHILD_FAILED;
        Entry *entry = wa_put(&entries, table->handlers.at[i].name);
        entry->schema = schema_of(wa_input_of(part), !part->is_open && !is_callback);
        entry->private = part->is_private || is_callback;
        if (part->reply) entry->reply = schema_of(part->reply, true);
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
    return defaults;
}

void wa_write_manifest(wa_buffer *out, const wa_handlers *handlers) {
    const wa_type *state = handlers->definition->state;
    Manifest manifest = {
        .type = wa_view(handlers->definition->type_name),
        .commands = entries_of(&handlers->commands),
        .events = entries_of(&handlers->events),
        .queries = entries_of(&handlers->queries),
        .state = schema_of(state, true),
        .defaults = defaults_of(handlers),
    };
    if (handlers->snapshot_version) {
        // With the shape in it, changing the state's type and not the version costs only a replay.
        unsigned long long shape = wa_shape(state);
        manifest.snapshot_version = wa_format("%s+c%016llx", handlers->snapshot_version->setting, shape);
    }
    wa_write_json(out, WA_OF(Manifest, &manifest));
}
