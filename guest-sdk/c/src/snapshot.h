// Values as bytes that restore them exactly: hidden fields, NaN, broken UTF-8 and the order of maps included.
#ifndef WA_SNAPSHOT_H
#define WA_SNAPSHOT_H

#include "bytes.h"

void wa_write_snapshot(wa_buffer *out, const wa_type *type, const void *data);
// The value, in the current arena, or null if the bytes are no snapshot of this type.
void *wa_read_snapshot(wa_text snapshot, const wa_type *type);

// A hash of all that decides what a snapshot's bytes mean.
uint64_t wa_shape(const wa_type *type);

#endif
