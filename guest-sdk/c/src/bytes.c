#include "bytes.h"

#include <stdlib.h>

#include "arena.h"

enum { SMALLEST = 256, WORTH_KEEPING = 1 << 16 };

void wa_buffer_grow(wa_buffer *buffer, size_t more) {
    size_t capacity = wa_times(buffer->len + (buffer->len / 2) + SMALLEST, 1) + wa_times(more, 1);
    buffer->bytes = wa_resize(buffer->bytes, capacity);
    buffer->capacity = capacity;
}

void wa_buffer_clear(wa_buffer *buffer) {
    if (buffer->capacity > WORTH_KEEPING) wa_buffer_free(buffer);
    buffer->len = 0;
}

void wa_buffer_free(wa_buffer *buffer) {
    free(buffer->bytes);
    *buffer = (wa_buffer){0};
}

void wa_write_text(wa_buffer *out, wa_text text) {
    wa_write_u32(out, (uint32_t)text.len);
    wa_write(out, text.ptr, text.len);
}

void wa_write_address(wa_buffer *out, wa_address address) {
    wa_write_text(out, address.type);
    wa_write_text(out, address.id);
}

size_t wa_begin(wa_buffer *out) {
    wa_write_u32(out, 0);
    return out->len;
}

size_t wa_begin_frame(wa_buffer *out, uint8_t kind) {
    wa_write_u8(out, kind);
    return wa_begin(out);
}

void wa_end(wa_buffer *out, size_t start) {
    uint32_t len = (uint32_t)(out->len - start);
    memcpy(out->bytes + start - sizeof len, &len, sizeof len);
}

static inline wa_text take(wa_reader *in, size_t len) {
    if (len > in->rest.len) *in = (wa_reader){.failed = true};
    if (len == 0 || in->failed) return (wa_text){"", 0};
    wa_text taken = {in->rest.ptr, len};
    in->rest = (wa_text){taken.ptr + len, in->rest.len - len};
    return taken;
}

static inline void read_into(wa_reader *in, void *into, size_t len) {
    wa_text taken = take(in, len);
    if (taken.len) {
        memcpy(into, taken.ptr, len);
    } else {
        memset(into, 0, len);
    }
}

void wa_read(wa_reader *in, void *into, size_t len) { read_into(in, into, len); }

uint8_t wa_read_u8(wa_reader *in) {
    uint8_t n;
    read_into(in, &n, sizeof n);
    return n;
}

uint32_t wa_read_u32(wa_reader *in) {
    uint32_t n;
    read_into(in, &n, sizeof n);
    return n;
}

uint64_t wa_read_u64(wa_reader *in) {
    uint64_t n;
    read_into(in, &n, sizeof n);
    return n;
}

wa_text wa_read_bytes(wa_reader *in) { return take(in, wa_read_u32(in)); }

wa_text wa_read_text(wa_reader *in) {
    wa_text view = wa_read_bytes(in);
    return wa_strn(view.ptr, view.len);
}

wa_address wa_read_address(wa_reader *in) {
    wa_text type = wa_read_text(in);
    return (wa_address){type, wa_read_text(in)};
}
