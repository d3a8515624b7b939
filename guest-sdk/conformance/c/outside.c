#include "probe.h"

wa_decision publish(wa_turn *turn, const Probe *p, const Publish *c) {
    wa_publish_after(turn, c->topic, c->key, c->after_ms, wa_json_value(c->value));
    return unchanged(p);
}

wa_decision fetch(wa_turn *turn, const Probe *p, const Fetch *c) {
    wa_request request = {c->method, c->path, c->body.text.len ? wa_json_value(c->body) : wa_nothing};
    wa_fetch_within(turn, c->endpoint, c->timeout_ms, request, WA(Answered));
    return unchanged(p);
}
