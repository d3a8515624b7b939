#include "room.h"

#include <string.h>

#include "operation.h"

bool wa_owns_room(const wa_collection *collection) {
    if (!collection->room) return false;
    const wa_room *room = wa_room_of(collection);
    return room->owner == collection && room->arena == wa_current.arena;
}

void wa_move_to_new_room(wa_collection *collection, size_t size, size_t least, size_t extra) {
    size_t capacity = 1;
    while (capacity < least) capacity = wa_times(capacity, 2);
    wa_room *room = wa_arena_take(wa_current.arena, sizeof *room + wa_times(capacity, size + extra));
    *room = (wa_room){.owner = collection, .arena = wa_current.arena, .capacity = capacity};
    char *elements = (char *)(room + 1);
    if (collection->len) memcpy(elements, collection->at, collection->len * size);
    collection->at = collection->room = elements;
}
