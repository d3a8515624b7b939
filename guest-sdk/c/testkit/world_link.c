// The `wasmactord world` process, and the operations that it sends back.
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../src/type.h"
#include "kit.h"

extern char **environ;

typedef struct slot {
    wa_guest *guest;
} slot;
WA_COLLECTION_(guests, slot);

static struct {
    pid_t process;
    FILE *requests, *answers;
    guests deployed;  // By guest number. They run nothing, and only know the names.
    guests instances; // By instance number; null until used.
    char *line;
    size_t line_capacity;
} world;

static void start(void) {
    char *program = getenv("WASMACTORD");
    if (!program || !*program) program = "wasmactord";
    int down[2];
    int up[2];
    if (pipe(down) != 0 || pipe(up) != 0) wa_test_fail("cannot make a pipe for the world");
    for (int i = 0; i < 2; i++) {
        fcntl(down[i], F_SETFD, FD_CLOEXEC);
        fcntl(up[i], F_SETFD, FD_CLOEXEC);
    }
    signal(SIGPIPE, SIG_IGN); // A world that has gone is a failure of one test.
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
    int error = posix_spawnp(&world.process, program, &actions, NULL, (char *[]){program, "world", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(down[0]);
    close(up[1]);
    world.requests = fdopen(down[1], "w");
    world.answers = fdopen(up[0], "r");
    if (error == 0) return;
    world.process = 0;
    wa_test_fail("cannot start %s: %s; put wasmactord on PATH, or set WASMACTORD to it", program, strerror(error));
}

static void free_all(guests all) {
    for (size_t i = 0; i < all.len; i++) {
        if (all.at[i].guest) wa_guest_free(all.at[i].guest);
    }
}

void wa_end_world(void) {
    if (world.requests) fclose(world.requests);
    if (world.answers) fclose(world.answers);
    if (world.process) waitpid(world.process, NULL, 0);
    free_all(world.deployed);
    free_all(world.instances);
    free(world.line);
    memset(&world, 0, sizeof world);
}

int wa_world_guest(wa_behaviour *behaviour) {
    wa_push(&world.deployed, {wa_guest_new(behaviour())});
    return (int)world.deployed.len - 1;
}

wa_text wa_world_name(wa_value message, bool is_event) {
    for (size_t i = world.deployed.len; message.type && i-- > 0;) {
        const wa_handlers *handlers = &world.deployed.at[i].guest->handlers;
        const wa_table *table = is_event ? &handlers->events : &handlers->commands;
        if (wa_handler_of(table, message.type)) return wa_name_in(table, message);
    }
    return wa_name_in(&(wa_table){.noun = "message"}, message);
}

static int nibble(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

// The line is "GUEST INSTANCE HEX".
static void serve(char *line) {
    size_t number = strtoul(line, &line, 10);
    size_t instance = strtoul(line, &line, 10);
    if (number >= world.deployed.len) wa_test_fail("the world named a guest that was never deployed");
    while (world.instances.len <= instance) wa_push(&world.instances, {NULL});
    wa_guest **guest = &wa_edit(&world.instances, instance)->guest;
    if (!*guest) *guest = wa_guest_new(world.deployed.at[number].guest->handlers.definition);

    const char *hex = line + 1;
    size_t len = strcspn(hex, "\n") / 2;
    for (size_t i = 0; i < len; i++) line[i] = (char)((nibble(hex[2 * i]) * 16) + nibble(hex[(2 * i) + 1]));
    wa_text result = wa_run_frame(*guest, (wa_text){line, len});
    for (size_t i = 0; i < result.len; i++) fprintf(world.requests, "%02x", (uint8_t)result.ptr[i]);
    fputc('\n', world.requests);
}

static char *after(const char *word) {
    return strncmp(world.line, word, strlen(word)) == 0 ? world.line + strlen(word) : NULL;
}

bool wa_world_request(wa_value request, wa_json *answer) {
    if (!world.requests) start();
    fprintf(world.requests, "%s\n", wa_json_of(request).ptr);
    while (fflush(world.requests) == 0 && getline(&world.line, &world.line_capacity, world.answers) > 0) {
        if (after("run ")) {
            serve(after("run "));
            continue;
        }
        const char *json = after("ok ") ? after("ok ") : after("error ");
        if (!json) break;
        *answer = wa_raw(json);
        return after("ok ");
    }
    wa_test_fail("the world has stopped answering; use a wasmactord that is as new as the SDK");
}
