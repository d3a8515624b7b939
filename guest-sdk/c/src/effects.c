#include "effects.h"

#include "json.h"
#include "operation.h"

wa_address wa_at(wa_text type, wa_text id) { return (wa_address){type, id}; }

wa_address wa_actor(const char *address) {
    size_t slash = strcspn(address, "/");
    return (wa_address){wa_strn(address, slash), wa_str(address + slash + (address[slash] == '/'))};
}

size_t wa_begin_effect(wa_effects *effects, wa_effect_kind kind) {
    effects->count++;
    return wa_begin_frame(&effects->frames, kind);
}

static wa_buffer *frames(wa_turn *turn) { return &turn->effects_->frames; }

static size_t begin_for(wa_turn *turn, wa_effect_kind kind, wa_address actor) {
    size_t start = wa_begin_effect(turn->effects_, kind);
    wa_write_address(frames(turn), actor);
    return start;
}

static wa_text write_message(wa_turn *turn, const wa_table *table, wa_value message) {
    wa_text name = wa_message_name(table, message);
    if (!name.ptr) wa_misuse("a message has no name; make it from a WA_STRUCT, or give it one with wa_named");
    wa_write_text(frames(turn), name);
    wa_write_json_field(frames(turn), message);
    return name;
}

// Writes a message that will come back to this behaviour, which must have a part of this kind for it.
static void write_own(wa_turn *turn, wa_part_kind kind, wa_value message) {
    const wa_handlers *handlers = turn->effects_->handlers;
    const wa_table *table = kind == WA_PART_EVENT ? &handlers->events : &handlers->commands;
    wa_text name = write_message(turn, table, message);
    const wa_handler *handler = wa_handler_named(table, name);
    if (!handler || handler->part->kind != kind) {
        wa_misuse("%s \"%s\" has no %s; add one to WA_BEHAVIOUR", table->noun, wa_cstr(name), wa_macro_for(kind));
    }
}

void wa_emit(wa_turn *turn, wa_value event) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_EMIT);
    write_own(turn, WA_PART_EVENT, event);
    wa_end(frames(turn), start);
}

static void write_wait(wa_turn *turn, int64_t wait) { wa_write_u64(frames(turn), wait < 0 ? 0 : (uint64_t)wait); }

static size_t begin_send(wa_turn *turn, wa_effect_kind kind, wa_address to, int64_t wait, wa_value command) {
    size_t start = begin_for(turn, kind, to);
    write_message(turn, &turn->effects_->handlers->commands, command);
    write_wait(turn, wait);
    return start;
}

void wa_tell(wa_turn *turn, wa_address to, wa_value command) { wa_tell_after(turn, to, 0, command); }

void wa_tell_after(wa_turn *turn, wa_address to, int64_t delay, wa_value command) {
    wa_end(frames(turn), begin_send(turn, WA_EFFECT_TELL, to, delay, command));
}

void wa_ask(wa_turn *turn, wa_address to, wa_value command, wa_value then) {
    wa_ask_within(turn, to, 0, command, then);
}

void wa_ask_within(wa_turn *turn, wa_address to, int64_t timeout, wa_value command, wa_value then) {
    size_t start = begin_send(turn, WA_EFFECT_ASK, to, timeout, command);
    write_own(turn, WA_PART_ANSWER, then);
    wa_end(frames(turn), start);
}

void wa_publish(wa_turn *turn, wa_text topic, wa_text key, wa_value value) {
    wa_publish_after(turn, topic, key, 0, value);
}

void wa_publish_after(wa_turn *turn, wa_text topic, wa_text key, int64_t delay, wa_value value) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_PUBLISH);
    wa_write_text(frames(turn), topic);
    wa_write_json_field(frames(turn), value);
    wa_write_text(frames(turn), key);
    write_wait(turn, delay);
    wa_end(frames(turn), start);
}

wa_request wa_http(const char *method, wa_text path, wa_value body) { return (wa_request){wa_str(method), path, body}; }

void wa_fetch(wa_turn *turn, wa_text endpoint, wa_request request, wa_value then) {
    wa_fetch_within(turn, endpoint, 0, request, then);
}

static void write_request(wa_buffer *out, wa_request request) {
    size_t line = wa_begin(out);
    wa_write(out, request.method.ptr, request.method.len);
    wa_write_u8(out, ' ');
    wa_write(out, request.path.ptr, request.path.len);
    wa_end(out, line);
    if (request.body.type) {
        wa_write_json_field(out, request.body);
    } else {
        wa_write_u32(out, 0);
    }
}

void wa_fetch_within(wa_turn *turn, wa_text endpoint, int64_t timeout, wa_request request, wa_value then) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_FETCH);
    wa_write_text(frames(turn), endpoint);
    write_request(frames(turn), request);
    write_wait(turn, timeout);
    write_own(turn, WA_PART_ANSWER, then);
    wa_end(frames(turn), start);
}

typedef struct schedule {
    int64_t after, every;
    wa_text cron, zone;
} schedule;

static void start_timer(wa_turn *turn, wa_text name, wa_value command, schedule when) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_START_TIMER);
    wa_write_text(frames(turn), name);
    write_own(turn, WA_PART_COMMAND, command);
    wa_write_u64(frames(turn), (uint64_t)when.after);
    wa_write_u64(frames(turn), (uint64_t)when.every);
    wa_write_text(frames(turn), when.cron);
    wa_write_text(frames(turn), when.zone);
    wa_end(frames(turn), start);
}

void wa_start_timer(wa_turn *turn, wa_text name, int64_t after, wa_value command) {
    start_timer(turn, name, command, (schedule){.after = after});
}

void wa_start_repeating_timer(wa_turn *turn, wa_text name, int64_t after, int64_t every, wa_value command) {
    if (every <= 0) wa_misuse("timer \"%s\" would never repeat; give it a positive interval", wa_cstr(name));
    start_timer(turn, name, command, (schedule){.after = after, .every = every});
}

void wa_start_cron_timer(wa_turn *turn, wa_text name, wa_text cron, wa_text zone, wa_value command) {
    if (!cron.len) wa_misuse("timer \"%s\" would never repeat; give it a cron line", wa_cstr(name));
    start_timer(turn, name, command, (schedule){.cron = cron, .zone = zone});
}

void wa_cancel_timer(wa_turn *turn, wa_text name) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_CANCEL_TIMER);
    wa_write_text(frames(turn), name);
    wa_end(frames(turn), start);
}

void wa_reply_to(wa_turn *turn, wa_text message_id, wa_value reply) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_REPLY);
    wa_write_text(frames(turn), message_id);
    wa_write_json_field(frames(turn), reply);
    wa_write_u64(frames(turn), 0); // No code or detail.
    wa_end(frames(turn), start);
}

void wa_reject_to(wa_turn *turn, wa_text message_id, wa_text code, wa_text detail) {
    size_t start = wa_begin_effect(turn->effects_, WA_EFFECT_REPLY);
    wa_write_text(frames(turn), message_id);
    wa_write_u32(frames(turn), 0); // No reply.
    wa_write_rejection_code(frames(turn), code);
    wa_write_text(frames(turn), detail);
    wa_end(frames(turn), start);
}

void wa_spawn(wa_turn *turn, wa_address child, wa_value then) {
    size_t start = begin_for(turn, WA_EFFECT_SPAWN, child);
    if (then.type || then.name.ptr) {
        write_own(turn, WA_PART_CHILD_FAILED, then);
    } else {
        wa_write_u64(frames(turn), 0); // No command or body.
    }
    wa_end(frames(turn), start);
}

void wa_direct(wa_turn *turn, wa_address child, wa_directive directive) {
    size_t start = begin_for(turn, WA_EFFECT_DIRECT, child);
    wa_write_u8(frames(turn), directive);
    wa_end(frames(turn), start);
}

void wa_watch(wa_turn *turn, wa_address other, wa_value then) {
    size_t start = begin_for(turn, WA_EFFECT_WATCH, other);
    write_own(turn, WA_PART_ENDED, then);
    wa_end(frames(turn), start);
}

void wa_unwatch(wa_turn *turn, wa_address other) { wa_end(frames(turn), begin_for(turn, WA_EFFECT_UNWATCH, other)); }

void wa_stop(wa_turn *turn) { wa_end(frames(turn), wa_begin_effect(turn->effects_, WA_EFFECT_STOP)); }
