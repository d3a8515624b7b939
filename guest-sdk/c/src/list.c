#include <string.h>

#include "room.h"

void wa_list_reserve(wa_collection *list, size_t size, size_t least) {
    if (!wa_owns_room(list)) {
        wa_move_to_new_room(list, size, least, 0);
        return;
    }
    size_t bytes = wa_room_of(list)->capacity * size;
    size_t skipped = (uintptr_t)list->at - (uintptr_t)list->room;
    if (skipped <= bytes && wa_times(least, size) <= bytes - skipped) return;
    // With places to spare, a queue of a steady length does not move at every push.
    wa_move_to_new_room(list, size, least + (list->len / 2), 0);
}

static char *writable(wa_collection *list, size_t size, size_t index) {
    return list->room + (list->at - list->room) + (index * size);
}

void wa_list_append(void *list, size_t size, const void *elements, size_t count) {
    wa_collection *self = list;
    if (count == 0) return;
    wa_list_reserve(self, size, self->len + count);
    memcpy(writable(self, size, self->len), elements, count * size);
    self->len += count;
}

void *wa_list_add(wa_collection *list, size_t size) {
    wa_list_reserve(list, size, list->len + 1);
    return memset(writable(list, size, list->len++), 0, size);
}

static void check(const wa_collection *list, size_t index, const char *function, const char *file, int line) {
    if (index >= list->len) wa_panic_at(function, file, line, "index %zu is outside a list of %zu", index, list->len);
}

void *wa_list_edit(void *list, size_t size, size_t index, const char *file, int line) {
    wa_collection *self = list;
    check(self, index, "wa_edit", file, line);
    wa_list_reserve(self, size, self->len);
    return writable(self, size, index);
}

void wa_list_remove(void *list, size_t size, size_t index, const char *file, int line) {
    wa_collection *self = list;
    check(self, index, "wa_remove", file, line);
    size_t after = self->len - index - 1;
    if (index == 0) {
        self->at += size;
    } else if (after > 0) {
        wa_list_reserve(self, size, self->len);
        char *gap = writable(self, size, index);
        memmove(gap, gap + size, after * size);
    }
    self->len--;
}
