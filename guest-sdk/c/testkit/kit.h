// What the test kit's files share. What it makes lasts until the program ends.
#ifndef WA_KIT_H
#define WA_KIT_H

#include "../src/guest.h"
#include "wasmactor_test.h"

WA_LIST(wa_texts, wa_text);

// runner.c

// Runs a function as a test, and returns its failure or null.
const char *wa_test_run(void (*test)(void));

// native.c: the host's side of the ABI.

typedef struct wa_op {
    wa_op_kind kind;
    uint32_t handle;
    int64_t time;
    uint64_t seed;
    wa_text name, data, context;
} wa_op;

typedef struct wa_result {
    wa_status status;
    wa_text data, effects, code, detail;
    int64_t expiry;
} wa_result;

// Every line that was logged since this was last emptied.
extern wa_texts wa_log_lines;

wa_text wa_op_frame(wa_op op);
// It survives a panic, and returns a copy of the result's frame.
wa_text wa_run_frame(wa_guest *guest, wa_text frame);
wa_result wa_run_op(wa_guest *guest, wa_op op);
// Copies a buffer's contents, and frees it.
wa_text wa_keep(wa_buffer *buffer);

// describe.c: texts that are equal if what they describe is.

wa_text wa_canonical(wa_text json);
wa_text wa_describe_message(wa_text name, wa_text json);
// Takes one effect's frame from the reader.
wa_text wa_describe_effect(wa_reader *effects);
const char *wa_describe_result(wa_result result);
const char *wa_joined(wa_texts lines);
void wa_check_same_lines(const char *what, wa_texts got, wa_texts want);
// It fails the test if the value cannot be encoded.
wa_text wa_json_of(wa_value value);

// scenario.c and outcome.c

// What the last command caused.
typedef struct wa_outcome {
    const wa_handlers *handlers;
    wa_text command;
    wa_result result;
    wa_texts events, effects, log_lines;
    bool unexpected; // A refusal that the test has not expected yet.
} wa_outcome;

extern wa_outcome wa_last;

void wa_check_expected(void);
wa_text wa_name_in(const wa_table *table, wa_value message);
void wa_end_scenario(void);

// stored.c

// The name by which a host would apply a stored event, which may be of a type that an upcaster takes.
wa_text wa_reader_of(const wa_handlers *handlers, wa_value event);

// pointers.c

// The path to a text, list or map in the value that points outside the arena, or null.
const char *wa_stray_pointer(const wa_arena *arena, const wa_type *type, const void *data);

// world_link.c

// Returns the number by which the world knows the behaviour.
int wa_world_guest(wa_behaviour *behaviour);
// The name that the world's behaviours have for a command or an event.
wa_text wa_world_name(wa_value message, bool is_event);
// Sends a request, and serves operations until it is answered. It returns whether that was with "ok".
bool wa_world_request(wa_value request, wa_json *answer);
void wa_end_world(void);

#endif
