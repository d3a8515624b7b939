// The then of a test of one actor.
#include "kit.h"

wa_outcome wa_last;

// An expected effect is written by the same function as a real one.
static wa_effects expected;

static void check_status(wa_status status, bool and_the_rest, const char *wanted) {
    if (!wa_last.handlers) wa_test_fail("there is no command yet; call wa_when first");
    wa_last.unexpected = false;
    if (wa_last.result.status == status && and_the_rest) return;
    wa_test_fail("%s %s\nwanted: %s", wa_last.command.ptr, wa_describe_result(wa_last.result), wanted);
}

static void check_accepted(void) { check_status(WA_OK, true, "accepted"); }

void wa_check_expected(void) {
    if (wa_last.unexpected) check_accepted();
}

void wa_then_(const wa_value *events) {
    check_accepted();
    wa_texts want = {0};
    for (; events->type || events->name.ptr; events++) {
        wa_push(&want, wa_describe_message(wa_name_in(&wa_last.handlers->events, *events), wa_json_of(*events)));
    }
    wa_check_same_lines("the events", wa_last.events, want);
}

void wa_replied_(wa_value reply) {
    check_accepted();
    wa_check_same_("the reply", wa_json_value((wa_json){wa_canonical(wa_last.result.data)}), reply);
}

wa_turn *wa_expected_turn_(void) {
    static wa_turn turn = {.effects_ = &expected};
    check_accepted();
    expected.handlers = wa_last.handlers;
    wa_buffer_clear(&expected.frames);
    return &turn;
}

void wa_caused_(void) {
    if (wa_current.misuse) wa_test_fail("%s", wa_current.misuse);
    wa_text want = wa_describe_effect(&(wa_reader){.rest = wa_contents(&expected.frames)});
    for (size_t i = 0; i < wa_last.effects.len; i++) {
        if (wa_equal(wa_last.effects.at[i], want)) {
            wa_remove(&wa_last.effects, i);
            return;
        }
    }
    wa_test_fail("an effect is missing\n   got: %s\nwanted: %s", wa_joined(wa_last.effects), want.ptr);
}

void wa_deferred_(int64_t limit) {
    wa_expected_turn_();
    size_t start = wa_begin_effect(&expected, WA_EFFECT_DEFER_REPLY);
    wa_write_u64(&expected.frames, (uint64_t)limit);
    wa_end(&expected.frames, start);
    wa_caused_();
}

void wa_nothing_else_(void) {
    check_accepted();
    wa_check_same_lines("the other effects", wa_last.effects, (wa_texts){0});
}

void wa_logged_(const char *part) {
    for (size_t i = 0; i < wa_last.log_lines.len; i++) {
        if (strstr(wa_last.log_lines.at[i].ptr, part)) return;
    }
    wa_test_fail("a log line is missing\n   got: %s\nwanted: %s", wa_joined(wa_last.log_lines), part);
}

static bool detail_has(const char *part) { return strstr(wa_cstr(wa_last.result.detail), part); }

void wa_rejected_(const char *code) {
    check_status(WA_REJECTED, wa_is(wa_last.result.code, code), wa_format("rejected with \"%s\"", code).ptr);
}

void wa_stashed_(int64_t expiry) {
    check_status(WA_STASHED, wa_last.result.expiry == expiry, wa_format("stashed for %lld ms", (long long)expiry).ptr);
}

void wa_invalid_(const char *part) { check_status(WA_INVALID, detail_has(part), wa_format("invalid: %s", part).ptr); }

void wa_panicked_(const char *part) { check_status(WA_PANICKED, detail_has(part), wa_format("a panic: %s", part).ptr); }
