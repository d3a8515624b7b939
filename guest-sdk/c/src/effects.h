// A turn's effects, as frames, and the result that they become.
#ifndef WA_EFFECTS_H
#define WA_EFFECTS_H

#include "abi.h"
#include "handlers.h"

typedef struct wa_effects {
    const wa_handlers *handlers;
    wa_buffer frames;
    uint32_t count;
} wa_effects;

// Starts an effect's frame, which wa_end finishes.
size_t wa_begin_effect(wa_effects *effects, wa_effect_kind kind);

// Writes the whole result frame for what the part's decider returned.
void wa_write_decision(wa_buffer *out, const wa_part *part, wa_decision decision, wa_effects *effects);

// It is a misuse for a rejection to have none.
void wa_write_rejection_code(wa_buffer *out, wa_text code);

#endif
