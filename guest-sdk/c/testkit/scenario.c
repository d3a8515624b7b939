// The given and the when of a test of one actor.
#include "../src/snapshot.h"
#include "../src/type.h"
#include "kit.h"

// Two copies of the actor get the same events. Only the second is ever restored from a snapshot.
enum { LIVE, RESTORED };

#define START_OF_2030 INT64_C(1893456000000)

typedef struct notice {
    wa_part_kind kind;
    wa_text code, detail, reply;
} notice;

wa_scene wa_next;

static wa_guest *guest;
static uint64_t seq;
static int commands;
static wa_text snapshot; // Of the live copy, after its last event.

static const wa_handlers *handlers(void) {
    if (!guest) wa_test_fail("there is no actor yet; start with wa_given");
    return &guest->handlers;
}

static wa_result run(wa_op op) {
    handlers();
    op.time = wa_next.now;
    op.seed = wa_next.seed;
    return wa_run_op(guest, op);
}

static wa_text must(const char *what, wa_op op) {
    wa_result result = run(op);
    if (result.status != WA_OK) wa_test_fail("%s %s", what, wa_describe_result(result));
    return result.data;
}

static const char *shown(uint32_t handle) { return wa_cstr(run((wa_op){WA_OP_STATE, .handle = handle}).data); }

static void check_state(const char *when) {
    const wa_actor_state *actor = guest->actors[LIVE];
    const char *stray = wa_stray_pointer(&actor->arena, guest->handlers.definition->state, actor->state);
    if (stray) {
        wa_test_fail("%s, state%s points to memory that the SDK does not keep; make it with wa_str, wa_push or WA_COPY",
                     when, stray);
    }
    snapshot = must(when, (wa_op){WA_OP_SNAPSHOT, .handle = LIVE});
    wa_text other = must(when, (wa_op){WA_OP_SNAPSHOT, .handle = RESTORED});
    if (!wa_equal(snapshot, other)) {
        wa_test_fail("%s, the state differs from that of a copy restored from snapshots\n    live: %s\nrestored: %s\n"
                     "an applier must not depend on globals, nor on two lists sharing memory (see WA_COPY)",
                     when, shown(LIVE), shown(RESTORED));
    }
    must(when, (wa_op){WA_OP_LOAD, .handle = RESTORED, .data = other});
}

static void check_unchanged(const char *what) {
    if (wa_equal(snapshot, must(what, (wa_op){WA_OP_SNAPSHOT, .handle = LIVE}))) return;
    wa_test_fail("%s changed the state, which only an applier may do; emit an event instead\nbefore: %s\n after: %s",
                 what, shown(RESTORED), shown(LIVE));
}

static void apply(wa_text name, wa_text data) {
    const char *what = wa_format("event %s", wa_cstr(name)).ptr;
    guest->actors[LIVE]->tidy_at = SIZE_MAX; // A copy would hide a stray pointer, or follow one.
    must(what, (wa_op){WA_OP_APPLY, .handle = LIVE, .name = name, .data = data});
    guest->actors[RESTORED]->tidy_at = SIZE_MAX;
    must(what, (wa_op){WA_OP_APPLY, .handle = RESTORED, .name = name, .data = data});
    seq++;
    check_state(wa_format("after %s", what).ptr);
}

wa_text wa_name_in(const wa_table *table, wa_value message) {
    wa_text name = wa_message_name(table, message);
    if (!name.ptr) wa_test_fail("the %s has no name; make it from a WA_STRUCT, or use wa_named", table->noun);
    return name;
}

void wa_end_scenario(void) {
    if (guest) wa_guest_free(guest);
    guest = NULL;
    wa_last = (wa_outcome){0};
}

static wa_op load_of(wa_value state) {
    wa_op load = {.kind = WA_OP_LOAD};
    if (!state.type) return load;
    if (!wa_same_type(state.type, handlers()->definition->state)) {
        const wa_handler *migration = wa_handler_of(&handlers()->migrations, state.type);
        if (!migration) wa_test_fail("%s is not the state, and no WA_MIGRATE takes it", state.type->name);
        load.name = migration->name;
    }
    wa_buffer out = {0};
    wa_write_snapshot(&out, state.type, state.data);
    load.data = wa_keep(&out);
    return load;
}

void wa_given_(wa_behaviour *behaviour, wa_value state, const wa_value *events) {
    wa_check_expected();
    wa_end_scenario();
    guest = wa_guest_new(behaviour());
    seq = commands = 0;
    wa_next =
        (wa_scene){.self = {wa_str(behaviour()->type_name), wa_str("test")}, .now = START_OF_2030, .waiting = true};
    must("the definition", (wa_op){.kind = WA_OP_DESCRIBE});
    wa_op load = load_of(state);
    for (load.handle = LIVE; load.handle <= RESTORED; load.handle++) must("the initial state", load);
    check_state("at the start");
    for (; events->type || events->name.ptr; events++) {
        apply(wa_reader_of(handlers(), *events), wa_json_of(*events));
    }
}

static wa_text context_of(wa_scene scene, wa_text message_id, notice notice) {
    wa_buffer out = {0};
    wa_write_address(&out, scene.self);
    wa_write_u64(&out, seq);
    wa_write_text(&out, message_id);
    wa_write_address(&out, scene.sender);
    wa_write_address(&out, scene.parent);
    wa_write_u8(&out, scene.waiting);
    wa_write_u32(&out, scene.attempt);
    wa_write_u8(&out, notice.kind);
    wa_write_text(&out, notice.code);
    wa_write_text(&out, notice.detail);
    wa_write_text(&out, notice.reply);
    return wa_keep(&out);
}

static void take_effects(wa_reader effects) {
    while (effects.rest.len) {
        wa_reader in = effects;
        wa_text described = wa_describe_effect(&effects);
        if (wa_read_u8(&in) != WA_EFFECT_EMIT) {
            wa_push(&wa_last.effects, described);
            continue;
        }
        wa_read_u32(&in);
        wa_text name = wa_read_bytes(&in);
        wa_text data = wa_read_bytes(&in);
        wa_push(&wa_last.events, wa_describe_message(name, data));
        apply(name, data);
    }
}

static void decide(wa_value command, wa_scene scene, notice notice) {
    wa_check_expected();
    wa_op op = {WA_OP_DECIDE, .name = wa_name_in(&handlers()->commands, command), .data = wa_json_of(command)};
    op.context = context_of(scene, wa_format("m%d", ++commands), notice);
    wa_log_lines = (wa_texts){0};
    wa_result result = run(op);
    wa_last = (wa_outcome){
        .handlers = handlers(),
        .command = wa_describe_message(op.name, op.data),
        .result = result,
        .log_lines = wa_log_lines,
        .unexpected = result.status != WA_OK,
    };
    wa_next.seed++;
    check_unchanged(wa_last.command.ptr);
    take_effects((wa_reader){.rest = result.effects});
}

void wa_when_(wa_value command) { decide(command, wa_next, (notice){0}); }

void wa_notify_(wa_part_kind kind, wa_address about, wa_value then, wa_value reply, const char *code,
                const char *detail) {
    wa_scene scene = wa_next;
    scene.sender = about;
    scene.waiting = false;
    decide(then, scene, (notice){kind, wa_view(code), wa_view(detail), reply.type ? wa_json_of(reply) : wa_view("")});
}

void wa_state_is_(wa_value state) {
    wa_json got = {must("the state", (wa_op){.kind = WA_OP_STATE})};
    wa_check_same_("the state", wa_json_value(got), state);
}

void wa_query_gives_(const char *name, wa_value arguments, wa_value result) {
    const char *what = wa_format("query %s", name).ptr;
    wa_op op = {WA_OP_QUERY, .name = wa_view(name), .data = wa_json_of(arguments)};
    op.context = context_of(wa_next, wa_view(""), (notice){0});
    wa_json got = {must(what, op)};
    check_unchanged(what);
    wa_check_same_(what, wa_json_value(got), result);
}
