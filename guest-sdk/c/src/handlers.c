#include "handlers.h"

#include "json.h"
#include "type.h"

const wa_handler *wa_handler_named(const wa_table *table, wa_text name) {
    for (size_t i = 0; i < table->handlers.len; i++) {
        if (wa_equal(table->handlers.at[i].name, name)) return &table->handlers.at[i];
    }
    return NULL;
}

const wa_handler *wa_handler_of(const wa_table *table, const wa_type *input) {
    for (size_t i = 0; i < table->handlers.len; i++) {
        if (wa_same_type(wa_input_of(table->handlers.at[i].part), input)) return &table->handlers.at[i];
    }
    return NULL;
}

const char *wa_no_handler(const wa_table *table, wa_text name) {
    const char *known = "";
    for (size_t i = 0; i < table->handlers.len; i++) {
        known = wa_format("%s%s%s", known, i ? " " : "", wa_cstr(table->handlers.at[i].name)).ptr;
    }
    return wa_format("unknown %s \"%s\"; this behaviour has [%s]", table->noun, wa_cstr(name), known).ptr;
}

wa_text wa_message_name(const wa_table *table, wa_value message) {
    if (message.name.ptr || !message.type || message.type->kind != WA_KIND_STRUCT) return message.name;
    const wa_handler *handler = wa_handler_of(table, message.type);
    return handler ? handler->name : wa_wire_name(message.type);
}

const wa_type *wa_input_of(const wa_part *part) { return part->input ? part->input : &wa_empty_type; }

const char *wa_macro_for(wa_part_kind kind) {
    static const char *const macros[] = {
        "WA_DECIDE",  "WA_ON_ANSWER", "WA_ON_ENDED",   "WA_ON_CHILD_FAILED", "WA_APPLY",
        "WA_QUERY",   "WA_INITIAL",   "WA_ON_FAILURE", "WA_RETRY_AFTER",     "WA_SNAPSHOT_VERSION",
        "WA_INDEXES", "WA_UPCAST",    "WA_MIGRATE",    "WA_KEEP_EVENTS",     "WA_EXPIRE_AFTER",
    };
    return macros[kind];
}

wa_text wa_next_word(const char **words) {
    const char *start = *words + strspn(*words, " ");
    size_t len = strcspn(start, " ");
    *words = start + len;
    return (wa_text){start, len};
}

static void mistake(wa_handlers *self, const wa_part *part, const char *what) {
    wa_text before = self->mistakes;
    self->mistakes = wa_format("%s%s%s%s%s: %s", wa_cstr(before), before.len ? "\n" : "", wa_macro_for(part->kind),
                               part->where ? " " : "", part->where ? part->where : "", what);
}

static const wa_field *hidden_field(const wa_type *type) {
    for (const wa_field *field = type->fields; field && field->name; field++) {
        const wa_field *found = field->hidden ? field : hidden_field(field->type);
        if (found) return found;
    }
    return type->element ? hidden_field(type->element) : NULL;
}

static void add_name(wa_handlers *self, wa_table *table, const wa_part *part, wa_text name) {
    const wa_handler *other = wa_handler_named(table, name);
    if (other) {
        const char *where = other->part->where;
        mistake(self, part, wa_format("\"%s\" is already handled by %s; rename one", wa_cstr(name), where).ptr);
    }
    wa_push(&table->handlers, {name, part});
}

static void check_input(wa_handlers *self, const wa_part *part) {
    const wa_type *input = wa_input_of(part);
    if (input->kind != WA_KIND_STRUCT) {
        mistake(self, part, wa_format("%s is not a struct; declare one with WA_STRUCT", input->name).ptr);
    }
    const wa_field *hidden = hidden_field(input);
    if (hidden) {
        mistake(self, part, wa_format("the field %s would be lost; WA_HIDDEN is only for the state", hidden->name).ptr);
    }
}

static void add(wa_handlers *self, wa_table *table, const wa_part *part) {
    check_input(self, part);
    add_name(self, table, part, part->name ? wa_view(part->name) : wa_wire_name(wa_input_of(part)));
    const char *aliases = part->aliases ? part->aliases : "";
    for (wa_text alias = wa_next_word(&aliases); alias.len; alias = wa_next_word(&aliases)) {
        add_name(self, table, part, alias);
    }
}

static void set(wa_handlers *self, const wa_part **setting, const wa_part *part) {
    if (*setting) mistake(self, part, "it is there twice; remove one");
    *setting = part;
}

static void set_indexes(wa_handlers *self, const wa_part *part) {
    set(self, &self->indexes, part);
    const char *fields = part->setting;
    for (wa_text field = wa_next_word(&fields); field.len; field = wa_next_word(&fields)) {
        const char *path = wa_strn(field.ptr, field.len).ptr;
        const char *problem = wa_index_problem(self->definition->state, path);
        if (problem) mistake(self, part, wa_format("\"%s\": %s", path, problem).ptr);
    }
}

static void check_distinct(wa_handlers *self, const wa_part *part, const wa_part *other) {
    if (!wa_equal(wa_schema_of(part->input, WA_STORED).text, wa_schema_of(other->input, WA_STORED).text)) return;
    const char *name = other->input->name;
    mistake(self, part,
            wa_format("the host cannot tell it from %s, which has the same JSON; rename a field", name).ptr);
}

static void add_upcaster(wa_handlers *self, const wa_part *part) {
    check_input(self, part);
    if (!wa_handler_of(&self->events, part->reply)) {
        mistake(self, part, wa_format("%s has no WA_APPLY; make a current event", part->reply->name).ptr);
    }
    const wa_handler *current = wa_handler_named(&self->events, wa_view(part->name));
    if (current) check_distinct(self, part, current->part);
    wa_handler_list *all = &self->upcasters.handlers;
    for (size_t i = 0; i < all->len; i++) {
        if (strcmp(all->at[i].part->name, part->name) == 0) check_distinct(self, part, all->at[i].part);
    }
    wa_text op = wa_format("%s@%zu", part->name, all->len + 1);
    wa_push(all, {op, part});
}

static void add_migration(wa_handlers *self, const wa_part *part) {
    wa_text version = wa_snapshot_version(part->setting, part->input);
    const wa_part *own = self->snapshot_version;
    if (own && wa_equal(version, wa_snapshot_version(own->setting, self->definition->state))) {
        mistake(self, part, "this build's own snapshots are of that version; change the WA_SNAPSHOT_VERSION");
    }
    add_name(self, &self->migrations, part, version);
}

void wa_list_handlers(wa_handlers *handlers, const wa_definition *definition) {
    *handlers = (wa_handlers){definition, .commands.noun = "command", .events.noun = "event", .queries.noun = "query"};
    handlers->upcasters.noun = "event";
    const wa_part *end = definition->parts + definition->part_count;
    for (const wa_part *part = definition->parts; part < end; part++) {
        switch (part->kind) {
        case WA_PART_UPCAST:
        case WA_PART_MIGRATE: break; // They are checked against the others, below.
        case WA_PART_EXPIRE_AFTER: set(handlers, &handlers->expire_after, part); break;
        case WA_PART_KEEP_EVENTS:
            set(handlers, &handlers->keep_events, part);
            if (part->count <= 0)
                mistake(handlers, part, "the count must be positive; leave it out to keep every event");
            break;
        case WA_PART_EVENT: add(handlers, &handlers->events, part); break;
        case WA_PART_QUERY: add(handlers, &handlers->queries, part); break;
        case WA_PART_INITIAL: set(handlers, &handlers->initial, part); break;
        case WA_PART_RETRY_AFTER: set(handlers, &handlers->retry_after, part); break;
        case WA_PART_INDEXES: set_indexes(handlers, part); break;
        case WA_PART_SNAPSHOT_VERSION: set(handlers, &handlers->snapshot_version, part); break;
        case WA_PART_ON_FAILURE:
            set(handlers, &handlers->on_failure, part);
            if (part->directive < WA_RESTART || part->directive > WA_ESCALATE) {
                mistake(handlers, part, "use WA_RESTART, WA_RESUME, WA_STOP or WA_ESCALATE");
            }
            break;
        default: add(handlers, &handlers->commands, part);
        }
    }
    for (const wa_part *part = definition->parts; part < end; part++) {
        if (part->kind == WA_PART_UPCAST) add_upcaster(handlers, part);
        if (part->kind == WA_PART_MIGRATE) add_migration(handlers, part);
    }
}
