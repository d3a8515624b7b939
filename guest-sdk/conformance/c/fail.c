#include <stdlib.h>

#include "probe.h"

// What is stored here cannot be optimized away.
static void *volatile kept;
static volatile int steps;

wa_decision crash(wa_turn *, const Probe *, const Crash *) { wa_panic("the probe was asked to crash"); }

wa_decision crash_until(wa_turn *turn, const Probe *p, const CrashUntil *c) {
    if (turn->attempt < c->attempt) wa_panic("the probe was asked to crash on this attempt");
    return record(turn, p, wa_json_value(c->value));
}

wa_decision spin(wa_turn *, const Probe *, const Spin *) {
    for (;;) steps = 0;
}

wa_decision hog(wa_turn *, const Probe *, const Hog *) {
    for (;;) kept = malloc(4 << 20);
}

static void descend(void) {
    if (steps < 0) return;
    descend();
    steps = 0;
}

wa_decision recurse(wa_turn *, const Probe *p, const Recurse *) {
    descend();
    return unchanged(p);
}
