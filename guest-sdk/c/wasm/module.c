// The module's exports and imports.
#include <stdio.h>
#include <stdlib.h>

#include "../src/guest.h"
#include "../src/platform.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("wasmactor"), import_name(name)))

IMPORT("result") void wa_host_result(const char *frame, size_t size);
IMPORT("log") void wa_host_log(wa_level level, const char *line, size_t size);

wa_behaviour wa_exported;

static char *operations;

EXPORT("wasmactor_abi_1") void wasmactor_abi_1(void) {}

EXPORT("wasmactor_buffer") char *wasmactor_buffer(size_t size) {
    free(operations);
    return operations = wa_resize(NULL, size + 1);
}

EXPORT("wasmactor_run") void wasmactor_run(size_t size) {
    static wa_guest *guest;
    if (!guest) {
        setvbuf(stdout, NULL, _IONBF, 0); // Or an unfinished line would come out under the next actor's name.
        guest = wa_guest_new(wa_exported());
    }
    for (wa_reader in = {.rest = {operations, size}}; in.rest.len;) {
        wa_text result = wa_guest_run(guest, &in);
        wa_host_result(result.ptr, result.len);
    }
}

void wa_platform_log(wa_level level, wa_text line) { wa_host_log(level, line.ptr, line.len); }
