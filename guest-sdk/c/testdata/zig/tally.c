#include "tally.h"

wa_decision add(wa_turn *, const State *, const Add *);
void added(State *, const Added *);

WA_BEHAVIOUR(tally, "tally", State, WA_DECIDE(Add, add), WA_APPLY(Added, added));

WA_EXPORT(tally);
