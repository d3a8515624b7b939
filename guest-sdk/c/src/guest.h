// What one Wasm instance is: the states of some actors, under handles, and the operations on them.
#ifndef WA_GUEST_H
#define WA_GUEST_H

#include "actor.h"
#include "effects.h"
#include "operation.h"

typedef struct wa_guest {
    wa_handlers handlers;
    wa_arena lasting, scratch; // For the handlers; for one operation.
    wa_actor_state **actors;
    size_t handle_count;
    wa_effects effects;
    wa_buffer result;

    // Of the operation in progress.
    wa_operation outer;
    const wa_part *part;
    wa_actor_state *changing; // Out of `actors` until its change is whole, so that a failure loses it.
} wa_guest;

wa_guest *wa_guest_new(const wa_definition *definition);
void wa_guest_free(wa_guest *guest);

// Carries out the next operation. The result's frame is valid until the next call.
wa_text wa_guest_run(wa_guest *guest, wa_reader *operations);
// Ends an operation that a panic has jumped out of.
wa_text wa_guest_panicked(wa_guest *guest, const char *detail);

#endif
