// Lists and maps. Read at[0] to at[len - 1]; change them only through these macros, which do not compile on a
// const one. The zero value is empty.
//
// The first change through a copy gives the copy elements of its own. Changes through the original still show in
// the copy, so to keep both in the state use WA_COPY.
#ifndef WASMACTOR_COLLECTIONS_H
#define WASMACTOR_COLLECTIONS_H

#include "types.h"

// WA_LIST(Items, Item) declares a list, which is an array in JSON.
#define WA_LIST(T, Element)                                                                                            \
    WA_COLLECTION_(T, Element);                                                                                        \
    WA_DESCRIBE_(T, WA_KIND_LIST, .element = &wa_type_##Element)

// WA_LIST_OF(Numbers, 1, 2, 3) makes one.
#define WA_LIST_OF(T, ...)                                                                                             \
    __extension__({                                                                                                    \
        T wa_made_ = {.len = 0};                                                                                       \
        __typeof__(*wa_made_.at) wa_all_[] = {__VA_ARGS__};                                                            \
        wa_list_append(&wa_made_, sizeof *wa_all_, wa_all_, sizeof wa_all_ / sizeof *wa_all_);                         \
        wa_made_;                                                                                                      \
    })

// wa_push(&list, element) adds one at the end.
#define wa_push(list, ...)                                                                                             \
    __extension__({                                                                                                    \
        __typeof__(*(list)->at) wa_new_ = __VA_ARGS__;                                                                 \
        wa_list_append(WA_WRITABLE_(list), sizeof wa_new_, &wa_new_, 1);                                               \
    })

// wa_edit(&list, index) points to an element that may be written, until the list next changes.
#define wa_edit(list, index)                                                                                           \
    ((__typeof__((list)->room_))wa_list_edit(WA_WRITABLE_(list), sizeof *(list)->at, index, __FILE__, __LINE__))

// wa_remove(&list, index) keeps the others in order. At either end it takes constant time.
#define wa_remove(list, index) wa_list_remove(WA_WRITABLE_(list), sizeof *(list)->at, index, __FILE__, __LINE__)

// WA_MAP(Stock, int64_t) declares a hash table with texts as keys, which is an object in JSON. Its entries have a
// `key` and a `value`, in an order that depends only on what was put and deleted.
#define WA_MAP(T, Value)                                                                                               \
    typedef struct T##Entry {                                                                                          \
        wa_text key;                                                                                                   \
        Value value;                                                                                                   \
    } T##Entry;                                                                                                        \
    WA_COLLECTION_(T, T##Entry);                                                                                       \
    WA_DESCRIBE_(T, WA_KIND_MAP, .element = &wa_type_##Value, .value_offset = offsetof(T##Entry, value),               \
                 .entry_size = sizeof(T##Entry))

// wa_get(&map, key) points to the value, or is null.
#define wa_get(map, key)                                                                                               \
    __extension__({                                                                                                    \
        __typeof__(&*(map)->at) wa_found_ = (__typeof__(&*(map)->at))wa_map_find(map, sizeof *(map)->at, key);         \
        wa_found_ ? &wa_found_->value : NULL;                                                                          \
    })

// wa_put(&map, key) points to the value, zero if it is new, which may be written until the map next changes.
#define wa_put(map, key) (&((__typeof__((map)->room_))wa_map_put(WA_WRITABLE_(map), sizeof *(map)->at, key))->value)

#define wa_delete(map, key) ((void)sizeof(map)->at->value, wa_map_delete(WA_WRITABLE_(map), sizeof *(map)->at, key))

WA_BEGIN_

// The functions behind the macros. `size` is that of an element or an entry.
void wa_list_append(void *list, size_t size, const void *elements, size_t count);
void *wa_list_edit(void *list, size_t size, size_t index, const char *file, int line);
void wa_list_remove(void *list, size_t size, size_t index, const char *file, int line);
const void *wa_map_find(const void *map, size_t size, wa_text key);
void *wa_map_put(void *map, size_t size, wa_text key);
void wa_map_delete(void *map, size_t size, wa_text key);

WA_END_

#define WA_COLLECTION_(T, Element)                                                                                     \
    typedef struct T {                                                                                                 \
        const Element *at;                                                                                             \
        size_t len;                                                                                                    \
        Element *room_;                                                                                                \
    } T
// The assignment never runs. It is there to be refused if the collection is const.
#define WA_WRITABLE_(collection) (0 ? (void)((collection)->len = 0) : (void)0, (collection))

#endif
