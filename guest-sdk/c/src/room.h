// The memory behind lists and maps.
#ifndef WA_ROOM_H
#define WA_ROOM_H

#include "arena.h"

// Any list or map.
typedef struct __attribute__((may_alias)) wa_collection {
    const char *at;
    size_t len;
    char *room;
} wa_collection;

// This comes just before a collection's room. Only the collection that made the room writes to it, and only in the
// arena that it was made in, so a decider's copy of the state cannot reach the state.
typedef struct wa_room {
    _Alignas(8) const wa_collection *owner;
    const wa_arena *arena;
    size_t capacity; // A power of two.
    size_t indexed;  // How many of a map's entries its index knows.
} wa_room;

static inline wa_room *wa_room_of(const wa_collection *collection) { return (wa_room *)collection->room - 1; }

bool wa_owns_room(const wa_collection *collection);

// Moves the elements to new room for at least `least`, which is followed by `extra` more bytes for each place.
void wa_move_to_new_room(wa_collection *collection, size_t size, size_t least, size_t extra);

// These make sure of room of its own for `least` in all.
void wa_list_reserve(wa_collection *list, size_t size, size_t least);
void wa_map_reserve(wa_collection *map, size_t size, size_t least);

// Adds a zeroed element.
void *wa_list_add(wa_collection *list, size_t size);
// Puts the entries in the order of their keys.
void wa_map_sort(wa_collection *map, size_t size);

#endif
