#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "kit.h"

typedef struct registered {
    const char *name;
    void (*run)(void);
} registered;

WA_COLLECTION_(registry, registered);

static registry tests;

static jmp_buf *escape;
static const char *failure;
static const char *here_file = "";
static int here_line;

void wa_test_register(const char *name, void (*test)(void)) { wa_push(&tests, {name, test}); }

void wa_here_(const char *file, int line) {
    here_file = file;
    here_line = line;
}

void wa_test_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    failure = wa_format("%s:%d: %s", here_file, here_line, wa_vformat(format, arguments).ptr).ptr;
    va_end(arguments);
    if (escape) longjmp(*escape, 1);
    fprintf(stderr, "%s\n", failure);
    exit(EXIT_FAILURE);
}

const char *wa_test_run(void (*test)(void)) {
    jmp_buf here;
    jmp_buf *outer = escape;
    escape = &here;
    if (setjmp(here) == 0) {
        test();
        wa_check_expected();
        failure = NULL;
    }
    escape = outer;
    wa_current.misuse = NULL;
    wa_end_scenario();
    wa_end_world();
    return failure;
}

static bool is_chosen(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strstr(name, argv[i])) return true;
    }
    return argc < 2;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0); // So that a crash does not take the report with it.
    int passed = 0;
    int failed = 0;
    for (size_t i = 0; i < tests.len; i++) {
        if (!is_chosen(tests.at[i].name, argc, argv)) continue;
        const char *problem = wa_test_run(tests.at[i].run);
        if (problem) printf("FAIL %s\n%s\n", tests.at[i].name, problem);
        failed += problem != NULL;
        passed += problem == NULL;
    }
    printf("%d passed, %d failed\n", passed, failed);
    return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
