// Declared types as JSON.
#ifndef WA_JSON_H
#define WA_JSON_H

#include "bytes.h"

typedef enum wa_mode {
    WA_STRICT,  // Missing and unknown fields are refused.
    WA_OPEN,    // Unknown ones are ignored.
    WA_LENIENT, // Missing and null ones are zero, too.
} wa_mode;

// Reads into zeroed memory. It returns null, or what is wrong and where.
const char *wa_read_json(wa_text json, const wa_type *type, wa_mode mode, void *into);

// What JSON cannot hold is a misuse.
void wa_write_json(wa_buffer *out, wa_value value);
// The same, after its length.
void wa_write_json_field(wa_buffer *out, wa_value value);
// Bytes that are not UTF-8 become U+FFFD.
void wa_write_quoted(wa_buffer *out, wa_text text);

typedef enum wa_rigour {
    WA_LAX,    // It allows unknown fields.
    WA_CLOSED, // It refuses them.
    // It also requires those that are written as null. The host knows a renamed field of an event by what is missing.
    WA_STORED,
} wa_rigour;

// A JSON Schema 2020-12.
wa_json wa_schema_of(const wa_type *type, wa_rigour rigour);

#endif
