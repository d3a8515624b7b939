#include "guest.h"

#include <stdlib.h>

#include "json.h"
#include "snapshot.h"

// Bounds the table of actors against a stray handle.
enum { MAX_HANDLES = 1 << 22 };

// Handlers take pointers to their own types, as WA_BEHAVIOUR has checked, and are called with void pointers.
#ifdef __clang__
#define CALLS_A_HANDLER __attribute__((no_sanitize("function")))
#else
#define CALLS_A_HANDLER
#endif
typedef void initializer(void *state);
typedef void applier(void *state, const void *event);
typedef void converter(const void *old, void *current);
typedef wa_decision decider(wa_turn *turn, const void *state, const void *command);
typedef wa_decision answer_decider(wa_turn *turn, const void *state, const void *then, const void *answer);
typedef void plain_query(const void *state, void *result);
typedef void full_query(const wa_turn *turn, const void *state, const void *arguments, void *result);

typedef struct op {
    uint8_t kind;
    uint32_t handle;
    wa_text name, data, context;
} op;

typedef struct context {
    wa_turn turn;
    uint8_t notice;
    wa_text reply;
} context;

wa_guest *wa_guest_new(const wa_definition *definition) {
    wa_guest *guest = wa_resize(NULL, sizeof *guest);
    *guest = (wa_guest){.effects.handlers = &guest->handlers};
    wa_arena *outer = wa_current.arena;
    wa_current.arena = &guest->lasting;
    wa_list_handlers(&guest->handlers, definition);
    wa_current.arena = outer;
    return guest;
}

void wa_guest_free(wa_guest *guest) {
    for (size_t i = 0; i < guest->handle_count; i++) wa_actor_free(guest->actors[i]);
    free((void *)guest->actors);
    wa_arena_free(&guest->lasting);
    wa_arena_free(&guest->scratch);
    wa_buffer_free(&guest->effects.frames);
    wa_buffer_free(&guest->result);
    free(guest);
}

static void refuse(wa_guest *guest, wa_status status, const char *detail) {
    guest->result.len = 0;
    size_t start = wa_begin_frame(&guest->result, status);
    wa_write_text(&guest->result, wa_view(detail));
    wa_end(&guest->result, start);
}

// A result with data and no effects. The data goes between these two.
static size_t begin_data(wa_guest *guest) {
    wa_begin_frame(&guest->result, WA_OK);
    return wa_begin(&guest->result);
}

static void end_data(wa_guest *guest, size_t start) {
    wa_end(&guest->result, start);
    wa_write_u32(&guest->result, 0);
    wa_end(&guest->result, start - sizeof(uint32_t));
}

static void answer_with(wa_guest *guest, const wa_type *type, const void *data) {
    size_t start = begin_data(guest);
    wa_write_json(&guest->result, (wa_value){.type = type, .data = data});
    end_data(guest, start);
}

static void drop(wa_guest *guest, uint32_t handle) {
    if (handle >= guest->handle_count) return;
    wa_actor_free(guest->actors[handle]);
    guest->actors[handle] = NULL;
}

static void begin_change(wa_guest *guest, uint32_t handle, wa_actor_state *actor) {
    guest->actors[handle] = NULL;
    guest->changing = actor;
    wa_current.arena = &actor->arena;
}

static void commit_change(wa_guest *guest, uint32_t handle) {
    guest->actors[handle] = guest->changing;
    guest->changing = NULL;
    end_data(guest, begin_data(guest));
}

static void make_room(wa_guest *guest, uint32_t handle) {
    if (handle < guest->handle_count) return;
    size_t count = (2 * (size_t)handle) + 1;
    guest->actors = (wa_actor_state **)wa_resize((void *)guest->actors, count * sizeof(wa_actor_state *));
    while (guest->handle_count < count) guest->actors[guest->handle_count++] = NULL;
}

CALLS_A_HANDLER static void *initial_state(wa_guest *guest) {
    void *state = wa_alloc(guest->handlers.definition->state->size);
    guest->part = guest->handlers.initial;
    if (guest->part) ((initializer *)guest->part->function)(state);
    return state;
}

// Calls the upcaster or the migration that is the guest's part.
CALLS_A_HANDLER static void *convert(wa_guest *guest, const void *old, const wa_type *type) {
    void *current = wa_alloc(type->size);
    ((converter *)guest->part->function)(old, current);
    return current;
}

// Null if the snapshot is not of the state that the operation names.
static void *restored_state(wa_guest *guest, const op *op) {
    const wa_type *type = guest->handlers.definition->state;
    if (!op->name.len) return wa_read_snapshot(op->data, type);
    const wa_handler *migration = wa_handler_named(&guest->handlers.migrations, op->name);
    const void *old = migration ? wa_read_snapshot(op->data, migration->part->input) : NULL;
    if (!old) return NULL;
    guest->part = migration->part;
    return convert(guest, old, type);
}

static void load(wa_guest *guest, const op *op) {
    if (op->handle >= MAX_HANDLES) {
        refuse(guest, WA_INVALID, wa_format("handle %u is too large; reuse small ones", op->handle).ptr);
        return;
    }
    make_room(guest, op->handle);
    drop(guest, op->handle);
    wa_actor_state *actor = wa_resize(NULL, sizeof *actor);
    *actor = (wa_actor_state){0};
    begin_change(guest, op->handle, actor);
    // A load's time and seed are not kept for a replay, so they must not show.
    wa_current.time = 0;
    wa_current.random = 0;
    actor->state = op->data.len ? restored_state(guest, op) : initial_state(guest);
    if (!actor->state) {
        refuse(guest, WA_INVALID, "the snapshot is not of this state; load the initial state and replay");
    } else if (!wa_current.misuse) {
        wa_actor_loaded(actor);
        commit_change(guest, op->handle);
    }
}

static wa_text or_empty_object(wa_text json) { return json.len ? json : wa_view("{}"); }

// Finds the operation's part and decodes its input. It refuses the operation, and returns null, if it cannot.
static const void *read_input(wa_guest *guest, const wa_table *table, const op *op) {
    const wa_handler *handler = wa_handler_named(table, op->name);
    if (!handler) {
        refuse(guest, WA_INVALID, wa_no_handler(table, op->name));
        return NULL;
    }
    const wa_part *part = guest->part = handler->part;
    wa_mode mode = WA_LENIENT;
    if (part->kind == WA_PART_COMMAND || part->kind == WA_PART_QUERY) mode = part->is_open ? WA_OPEN : WA_STRICT;
    void *input = wa_alloc(wa_input_of(part)->size);
    const char *problem = wa_read_json(or_empty_object(op->data), wa_input_of(part), mode, input);
    if (!problem) return input;
    refuse(guest, WA_INVALID, wa_format("%s \"%s\": %s", table->noun, wa_cstr(op->name), problem).ptr);
    return NULL;
}

CALLS_A_HANDLER static void apply(wa_guest *guest, const op *op, wa_actor_state *actor) {
    wa_current.arena = &actor->arena;
    const wa_handlers *handlers = &guest->handlers;
    bool is_old = wa_handler_named(&handlers->upcasters, op->name);
    const void *event = read_input(guest, is_old ? &handlers->upcasters : &handlers->events, op);
    if (!event) return;
    begin_change(guest, op->handle, actor);
    if (is_old) {
        event = convert(guest, event, guest->part->reply);
        if (wa_current.misuse) return;
        guest->part = wa_handler_of(&handlers->events, guest->part->reply)->part;
    }
    ((applier *)guest->part->function)(actor->state, event);
    if (wa_current.misuse) return;
    wa_actor_tidy(actor, guest->handlers.definition->state);
    commit_change(guest, op->handle);
}

static void read_context(wa_guest *guest, const op *op, context *into) {
    wa_reader in = {.rest = op->context};
    wa_turn *turn = &into->turn;
    turn->now = wa_current.time;
    turn->effects_ = &guest->effects;
    turn->self = wa_read_address(&in);
    turn->seq = wa_read_u64(&in);
    turn->message_id = wa_read_text(&in);
    turn->sender = wa_read_address(&in);
    turn->parent = wa_read_address(&in);
    turn->waiting = wa_read_u8(&in);
    turn->attempt = wa_read_u32(&in);
    into->notice = wa_read_u8(&in);
    turn->code = wa_read_text(&in);
    turn->detail = wa_read_text(&in);
    into->reply = wa_read_bytes(&in);
}

static const void *read_answer(const wa_type *type, context *context) {
    if (context->turn.code.len) return NULL;
    void *answer = wa_alloc(type->size);
    const char *problem = wa_read_json(or_empty_object(context->reply), type, WA_LENIENT, answer);
    if (!problem) return answer;
    // Refusing the callback instead would leave the asker waiting for ever.
    context->turn.code = wa_str("invalid_reply");
    context->turn.detail = wa_str(problem);
    return NULL;
}

CALLS_A_HANDLER static void decide(wa_guest *guest, const op *op, const void *state) {
    const void *command = read_input(guest, &guest->handlers.commands, op);
    if (!command) return;
    const wa_part *part = guest->part;
    context context;
    read_context(guest, op, &context);
    if (part->kind != WA_PART_COMMAND && part->kind != context.notice) {
        wa_text detail = wa_format("command \"%s\" is a callback, so only the host can deliver it", wa_cstr(op->name));
        refuse(guest, WA_INVALID, detail.ptr);
        return;
    }
    wa_buffer_clear(&guest->effects.frames);
    guest->effects.count = 0;
    wa_decision decision;
    if (part->kind == WA_PART_ANSWER) {
        const void *answer = read_answer(part->answer, &context);
        decision = ((answer_decider *)part->function)(&context.turn, state, command, answer);
    } else {
        decision = ((decider *)part->function)(&context.turn, state, command);
    }
    wa_write_decision(&guest->result, part, decision, &guest->effects);
}

CALLS_A_HANDLER static void query(wa_guest *guest, const op *op, const void *state) {
    const void *arguments = read_input(guest, &guest->handlers.queries, op);
    if (!arguments) return;
    const wa_part *part = guest->part;
    void *result = wa_alloc(part->reply->size);
    if (part->input) {
        context context;
        read_context(guest, op, &context);
        ((full_query *)part->function)(&context.turn, state, arguments, result);
    } else {
        ((plain_query *)part->function)(state, result);
    }
    answer_with(guest, part->reply, result);
}

static void use_actor(wa_guest *guest, const op *op) {
    wa_actor_state *actor = op->handle < guest->handle_count ? guest->actors[op->handle] : NULL;
    if (!actor) {
        refuse(guest, WA_INVALID, wa_format("handle %u holds no state; load it first", op->handle).ptr);
        return;
    }
    const wa_type *type = guest->handlers.definition->state;
    switch (op->kind) {
    case WA_OP_APPLY: apply(guest, op, actor); break;
    case WA_OP_DECIDE: decide(guest, op, actor->state); break;
    case WA_OP_QUERY: query(guest, op, actor->state); break;
    case WA_OP_STATE: answer_with(guest, type, actor->state); break;
    default: {
        size_t start = begin_data(guest);
        wa_write_snapshot(&guest->result, type, actor->state);
        end_data(guest, start);
    }
    }
}

static void carry_out(wa_guest *guest, const op *op) {
    switch (op->kind) {
    case WA_OP_DESCRIBE: {
        size_t start = begin_data(guest);
        wa_write_manifest(&guest->result, &guest->handlers);
        end_data(guest, start);
        break;
    }
    case WA_OP_LOAD: load(guest, op); break;
    case WA_OP_DROP:
        drop(guest, op->handle);
        end_data(guest, begin_data(guest));
        break;
    case WA_OP_APPLY:
    case WA_OP_DECIDE:
    case WA_OP_QUERY:
    case WA_OP_STATE:
    case WA_OP_SNAPSHOT: use_actor(guest, op); break;
    default: refuse(guest, WA_INVALID, wa_format("unknown operation %u; rebuild with a newer SDK", op->kind).ptr);
    }
}

static wa_text finish(wa_guest *guest) {
    wa_actor_free(guest->changing);
    guest->changing = NULL;
    wa_arena_reset(&guest->scratch);
    wa_current = guest->outer;
    return wa_contents(&guest->result);
}

wa_text wa_guest_run(wa_guest *guest, wa_reader *operations) {
    guest->outer = wa_current;
    guest->part = NULL;
    wa_buffer_clear(&guest->result);
    wa_current = (wa_operation){.arena = &guest->scratch, .running = true};

    op op = {.kind = wa_read_u8(operations)};
    wa_reader in = {.rest = wa_read_bytes(operations)};
    op.handle = wa_read_u32(&in);
    wa_current.time = (int64_t)wa_read_u64(&in);
    wa_current.random = wa_read_u64(&in);
    op.name = wa_read_bytes(&in);
    op.data = wa_read_bytes(&in);
    op.context = wa_read_bytes(&in);

    if (in.failed) return wa_guest_panicked(guest, "an operation's frame is cut short");
    if (guest->handlers.mistakes.len) return wa_guest_panicked(guest, guest->handlers.mistakes.ptr);
    carry_out(guest, &op);
    if (!wa_current.misuse) return finish(guest);
    const char *where = guest->part ? guest->part->where : "the state";
    return wa_guest_panicked(guest, wa_format("%s\n\tin %s", wa_current.misuse, where).ptr);
}

wa_text wa_guest_panicked(wa_guest *guest, const char *detail) {
    refuse(guest, WA_PANICKED, detail);
    return finish(guest);
}
