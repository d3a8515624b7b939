// A behaviour's parts, checked and listed by name.
#ifndef WA_HANDLERS_H
#define WA_HANDLERS_H

#include "bytes.h"

typedef struct wa_handler {
    wa_text name;
    const wa_part *part;
} wa_handler;
WA_COLLECTION_(wa_handler_list, wa_handler);

// An alias is a handler too, after the one with the part's own name.
typedef struct wa_table {
    const char *noun;
    wa_handler_list handlers;
} wa_table;

typedef struct wa_handlers {
    const wa_definition *definition;
    wa_table commands, events, queries;
    wa_table upcasters;  // By the names that the host applies them under.
    wa_table migrations; // By the "snapshot_version" of the earlier build.
    const wa_part *initial, *on_failure, *retry_after, *indexes, *snapshot_version; // Each may be null,
    const wa_part *keep_events, *expire_after;                                      // and so may these.
    wa_text mistakes;                                                               // A line each.
} wa_handlers;

// What it makes is in the current arena.
void wa_list_handlers(wa_handlers *handlers, const wa_definition *definition);

const wa_handler *wa_handler_named(const wa_table *table, wa_text name);
const wa_handler *wa_handler_of(const wa_table *table, const wa_type *input);
// Says that there is no such name, and which there are.
const char *wa_no_handler(const wa_table *table, wa_text name);

// The name that a message has in this table, or else by itself; empty if it has none.
wa_text wa_message_name(const wa_table *table, wa_value message);

const wa_type *wa_input_of(const wa_part *part);
// The macro that declares such a part.
const char *wa_macro_for(wa_part_kind kind);
// Takes the first word off a string that has spaces between its words. It is empty at the end.
wa_text wa_next_word(const char **words);

// Null, or why a dotted path (null at its end) could never lead to a string, number or boolean in the state's JSON.
const char *wa_index_problem(const wa_type *state, const char *path);

// As the manifest has it.
wa_text wa_snapshot_version(const char *version, const wa_type *state);

void wa_write_manifest(wa_buffer *out, const wa_handlers *handlers);

#endif
