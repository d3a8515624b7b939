#include "effects.h"
#include "json.h"
#include "operation.h"
#include "type.h"

enum { ACCEPT, DEFER, REJECT, STASH };

wa_decision wa_accept(void) { return (wa_decision){.kind_ = ACCEPT}; }

// The reply is encoded now, while whatever it points to on the decider's stack is still there.
wa_decision wa_reply(wa_value reply) {
    return (wa_decision){.kind_ = ACCEPT, .reply_type_ = reply.type, .reply_ = wa_encode(reply)};
}

wa_decision wa_defer_reply(int64_t limit) { return (wa_decision){.kind_ = DEFER, .wait_ = limit < 0 ? 0 : limit}; }

wa_decision wa_reject(const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wa_text detail = wa_vformat(format, arguments);
    va_end(arguments);
    return (wa_decision){.kind_ = REJECT, .code_ = wa_str(code), .detail_ = detail};
}

wa_decision wa_stash(int64_t expiry) {
    if (expiry <= 0) wa_misuse("a stash has no expiry; give it a positive one");
    return (wa_decision){.kind_ = STASH, .wait_ = expiry};
}

void wa_write_rejection_code(wa_buffer *out, wa_text code) {
    if (!code.len) wa_misuse("a rejection has no code; give it one that callers can rely on, such as \"not_paid\"");
    wa_write_text(out, code);
}

static void write_acceptance(wa_buffer *out, const wa_part *part, wa_decision decision, wa_effects *effects) {
    const wa_type *replied = decision.reply_type_;
    if (part->reply && replied && !wa_same_type(part->reply, replied)) {
        wa_misuse("the reply is a %s, but WA_REPLIES declares %s; change one", replied->name, part->reply->name);
    }
    if (decision.kind_ == DEFER) {
        size_t start = wa_begin_effect(effects, WA_EFFECT_DEFER_REPLY);
        wa_write_u64(&effects->frames, (uint64_t)decision.wait_);
        wa_end(&effects->frames, start);
    }
    wa_write_text(out, decision.reply_.text);
    wa_write_u32(out, effects->count);
    wa_write(out, effects->frames.bytes, effects->frames.len);
}

void wa_write_decision(wa_buffer *out, const wa_part *part, wa_decision decision, wa_effects *effects) {
    size_t start;
    if (decision.kind_ == REJECT) {
        start = wa_begin_frame(out, WA_REJECTED);
        wa_write_rejection_code(out, decision.code_);
        wa_write_text(out, decision.detail_);
    } else if (decision.kind_ == STASH) {
        start = wa_begin_frame(out, WA_STASHED);
        wa_write_u64(out, (uint64_t)decision.wait_);
    } else {
        start = wa_begin_frame(out, WA_OK);
        write_acceptance(out, part, decision, effects);
    }
    wa_end(out, start);
}
