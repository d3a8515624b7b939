// Writing and reading the ABI's fields and frames.
#ifndef WA_BYTES_H
#define WA_BYTES_H

#include <string.h>

#include "wasmactor.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are copied as they are in memory");

typedef struct wa_buffer {
    char *bytes;
    size_t len, capacity;
} wa_buffer;

void wa_buffer_grow(wa_buffer *buffer, size_t more);
// Empties it, and gives back its memory if that is much.
void wa_buffer_clear(wa_buffer *buffer);
void wa_buffer_free(wa_buffer *buffer);

static inline wa_text wa_view(const char *string) { return (wa_text){string, strlen(string)}; }
static inline wa_text wa_contents(const wa_buffer *buffer) { return (wa_text){buffer->bytes, buffer->len}; }

static inline void wa_write(wa_buffer *out, const void *bytes, size_t len) {
    if (len == 0) return;
    if (len > out->capacity - out->len) wa_buffer_grow(out, len);
    memcpy(out->bytes + out->len, bytes, len);
    out->len += len;
}

static inline void wa_write_string(wa_buffer *out, const char *string) { wa_write(out, string, strlen(string)); }
static inline void wa_write_u8(wa_buffer *out, uint8_t n) { wa_write(out, &n, sizeof n); }
static inline void wa_write_u32(wa_buffer *out, uint32_t n) { wa_write(out, &n, sizeof n); }
static inline void wa_write_u64(wa_buffer *out, uint64_t n) { wa_write(out, &n, sizeof n); }
void wa_write_text(wa_buffer *out, wa_text text);
void wa_write_address(wa_buffer *out, wa_address address);

// These leave room for a length, which wa_end fills in.
size_t wa_begin(wa_buffer *out);
size_t wa_begin_frame(wa_buffer *out, uint8_t kind);
void wa_end(wa_buffer *out, size_t start);

// A reader that runs out gives zeros, and remembers that it did.
typedef struct wa_reader {
    wa_text rest;
    bool failed;
} wa_reader;

void wa_read(wa_reader *in, void *into, size_t len);
uint8_t wa_read_u8(wa_reader *in);
uint32_t wa_read_u32(wa_reader *in);
uint64_t wa_read_u64(wa_reader *in);
// A view of the reader's own bytes.
wa_text wa_read_bytes(wa_reader *in);
// Copies.
wa_text wa_read_text(wa_reader *in);
wa_address wa_read_address(wa_reader *in);

#endif
