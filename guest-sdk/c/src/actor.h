// One actor's state, in an arena of its own.
//
// Events are decoded into that arena, and appliers allocate from it, so whatever they assign to the state stays
// valid. Once the arena has doubled, the state is copied to a fresh one. That keeps memory in proportion to the
// state, at a constant cost for each byte allocated.
#ifndef WA_ACTOR_H
#define WA_ACTOR_H

#include "arena.h"

typedef struct wa_actor_state {
    wa_arena arena;
    void *state;
    size_t tidy_at; // How much of the arena may be used before the next copy.
} wa_actor_state;

// Call these two with the actor's arena current: the first once the state is loaded, the second after each event.
void wa_actor_loaded(wa_actor_state *actor);
void wa_actor_tidy(wa_actor_state *actor, const wa_type *type);

// It takes null too.
void wa_actor_free(wa_actor_state *actor);

#endif
