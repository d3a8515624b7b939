#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "../src/platform.h"
#include "kit.h"

wa_texts wa_log_lines;

static jmp_buf recovery;
static const char *panic_detail;
static wa_arena *test_arena;

void wa_platform_log(wa_level level, wa_text line) {
    static const char *const levels[] = {"debug", "info", "warn", "error"};
    printf("%s: %s\n", levels[level], line.ptr);
    wa_arena *arena = wa_current.arena;
    if (wa_current.running) wa_current.arena = test_arena;
    wa_push(&wa_log_lines, wa_strn(line.ptr, line.len));
    wa_current.arena = arena;
}

void wa_platform_panic(const char *detail) {
    if (!wa_current.running) wa_test_fail("%s", detail);
    panic_detail = detail;
    longjmp(recovery, 1);
}

void wa_platform_out_of_memory(void) { wa_platform_panic("an allocation failed"); }

// In Wasm the host does this.
time_t time(time_t *into) {
    struct timespec now = {.tv_sec = (time_t)(wa_current.time / WA_SECOND)};
    if (!wa_current.running) timespec_get(&now, TIME_UTC);
    if (into) *into = now.tv_sec;
    return now.tv_sec;
}

wa_text wa_keep(wa_buffer *buffer) {
    wa_text kept = wa_strn(buffer->bytes, buffer->len);
    wa_buffer_free(buffer);
    return kept;
}

wa_text wa_op_frame(wa_op op) {
    wa_buffer out = {0};
    size_t start = wa_begin_frame(&out, op.kind);
    wa_write_u32(&out, op.handle);
    wa_write_u64(&out, (uint64_t)op.time);
    wa_write_u64(&out, op.seed);
    wa_write_text(&out, op.name);
    wa_write_text(&out, op.data);
    wa_write_text(&out, op.context);
    wa_end(&out, start);
    return wa_keep(&out);
}

static wa_text run_or_recover(wa_guest *guest, wa_reader *in) {
    if (setjmp(recovery) != 0) return wa_guest_panicked(guest, panic_detail);
    return wa_guest_run(guest, in);
}

wa_text wa_run_frame(wa_guest *guest, wa_text frame) {
    test_arena = wa_current.arena;
    wa_text result = run_or_recover(guest, &(wa_reader){.rest = frame});
    return wa_strn(result.ptr, result.len);
}

wa_result wa_run_op(wa_guest *guest, wa_op op) {
    wa_reader in = {.rest = wa_run_frame(guest, wa_op_frame(op))};
    wa_result result = {.status = wa_read_u8(&in)};
    in.rest = wa_read_bytes(&in);
    if (result.status == WA_OK) {
        result.data = wa_read_bytes(&in);
        wa_read_u32(&in);
        result.effects = in.rest;
    } else if (result.status == WA_STASHED) {
        result.expiry = (int64_t)wa_read_u64(&in);
    } else {
        if (result.status == WA_REJECTED) result.code = wa_read_text(&in);
        result.detail = wa_read_text(&in);
    }
    return result;
}
