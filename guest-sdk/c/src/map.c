// A map's room holds its entries, each of which starts with its key, and then an index: a hash table, with linear
// probing, of entry numbers from 1.
#include <stdlib.h>
#include <string.h>

#include "room.h"
#include "type.h"

enum { SLOTS_PER_ENTRY = 2 };

typedef struct table {
    uint32_t *slots;
    size_t mask;
} table;

static wa_text key_at(const wa_collection *map, size_t size, size_t i) {
    return *(const wa_text *)(map->at + (i * size));
}

static bool has_index(const wa_collection *map) {
    return map->room && map->at == map->room && wa_room_of(map)->indexed == map->len;
}

static table index_of(const wa_collection *map, size_t size) {
    size_t capacity = wa_room_of(map)->capacity;
    return (table){(uint32_t *)(map->room + (capacity * size)), (capacity * SLOTS_PER_ENTRY) - 1};
}

static size_t home(table index, wa_text key) { return (size_t)(wa_hash(0, key) >> 32) & index.mask; }

// The key's slot, or the empty one where it would go.
static uint32_t *slot_for(const wa_collection *map, size_t size, wa_text key) {
    table index = index_of(map, size);
    size_t i = home(index, key);
    while (index.slots[i] && !wa_equal(key_at(map, size, index.slots[i] - 1), key)) i = (i + 1) & index.mask;
    return &index.slots[i];
}

static void rebuild_index(wa_collection *map, size_t size) {
    table index = index_of(map, size);
    memset(index.slots, 0, (index.mask + 1) * sizeof *index.slots);
    for (size_t i = 0; i < map->len; i++) *slot_for(map, size, key_at(map, size, i)) = (uint32_t)i + 1;
    wa_room_of(map)->indexed = map->len;
}

void wa_map_reserve(wa_collection *map, size_t size, size_t least) {
    if (wa_owns_room(map) && has_index(map) && least <= wa_room_of(map)->capacity) return;
    wa_move_to_new_room(map, size, least, SLOTS_PER_ENTRY * sizeof(uint32_t));
    rebuild_index(map, size);
}

const void *wa_map_find(const void *map, size_t size, wa_text key) {
    const wa_collection *self = map;
    if (has_index(self)) {
        uint32_t number = *slot_for(self, size, key);
        return number ? self->at + ((number - 1) * size) : NULL;
    }
    for (size_t i = 0; i < self->len; i++) {
        if (wa_equal(key_at(self, size, i), key)) return self->at + (i * size);
    }
    return NULL;
}

void *wa_map_put(void *map, size_t size, wa_text key) {
    wa_collection *self = map;
    wa_map_reserve(self, size, self->len + !wa_map_find(self, size, key));
    uint32_t *slot = slot_for(self, size, key);
    if (!*slot) {
        *(wa_text *)memset(self->room + (self->len * size), 0, size) = wa_strn(key.ptr, key.len);
        wa_room_of(self)->indexed = *slot = (uint32_t)++self->len;
    }
    return self->room + ((*slot - 1) * size);
}

// Empties a slot, and moves back the later ones that a search would no longer reach.
static void vacate(const wa_collection *map, size_t size, size_t hole) {
    table index = index_of(map, size);
    for (size_t i = (hole + 1) & index.mask; index.slots[i]; i = (i + 1) & index.mask) {
        size_t from_home = (i - home(index, key_at(map, size, index.slots[i] - 1))) & index.mask;
        if (from_home >= ((i - hole) & index.mask)) {
            index.slots[hole] = index.slots[i];
            hole = i;
        }
    }
    index.slots[hole] = 0;
}

void wa_map_delete(void *map, size_t size, wa_text key) {
    wa_collection *self = map;
    if (!wa_map_find(self, size, key)) return;
    wa_map_reserve(self, size, self->len);
    uint32_t *slot = slot_for(self, size, key);
    uint32_t number = *slot;
    vacate(self, size, (size_t)(slot - index_of(self, size).slots));
    if (number < self->len) {
        *slot_for(self, size, key_at(self, size, self->len - 1)) = number;
        memcpy(self->room + ((number - 1) * size), self->at + ((self->len - 1) * size), size);
    }
    wa_room_of(self)->indexed = --self->len;
}

static int by_key(const void *left, const void *right) {
    const wa_text *a = left;
    const wa_text *b = right;
    size_t shared = a->len < b->len ? a->len : b->len;
    int order = shared ? memcmp(a->ptr, b->ptr, shared) : 0;
    return order ? order : (a->len > b->len) - (a->len < b->len);
}

void wa_map_sort(wa_collection *map, size_t size) {
    if (map->len < 2) return;
    wa_map_reserve(map, size, map->len);
    qsort(map->room, map->len, size, by_key);
    rebuild_index(map, size);
}
