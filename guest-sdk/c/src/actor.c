#include "actor.h"

#include <stdlib.h>

#include "snapshot.h"

// Spares a small state a copy after every few events.
enum { SLACK = 512 };

void wa_actor_loaded(wa_actor_state *actor) { actor->tidy_at = (2 * actor->arena.used) + SLACK; }

void wa_actor_tidy(wa_actor_state *actor, const wa_type *type) {
    if (actor->arena.used < actor->tidy_at) return;
    wa_buffer snapshot = {0};
    wa_write_snapshot(&snapshot, type, actor->state);
    wa_arena_free(&actor->arena);
    actor->state = wa_read_snapshot(wa_contents(&snapshot), type);
    wa_buffer_free(&snapshot);
    wa_actor_loaded(actor);
}

void wa_actor_free(wa_actor_state *actor) {
    if (actor) wa_arena_free(&actor->arena);
    free(actor);
}
