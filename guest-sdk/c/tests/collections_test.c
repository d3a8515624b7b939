#include "support.h"

WA_LIST(Numbers, int);
WA_MAP(Counts, int);

WA_TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 100 };
    int model[KEYS] = {0};
    Counts map = {0};
    wa_current.random = 3;
    for (int step = 1; step < 20000; step++) {
        size_t k = below(KEYS);
        wa_text key = wa_format("%zu", k);
        const int *found = wa_get(&map, key);
        wa_check((found ? *found : 0) == model[k]);
        model[k] = below(2) ? step : 0;
        if (model[k]) {
            *wa_put(&map, key) = step;
        } else {
            wa_delete(&map, key);
        }
    }
    size_t present = 0;
    for (size_t k = 0; k < KEYS; k++) present += model[k] != 0;
    wa_check(map.len == present);
}

WA_TEST(a_list_agrees_with_an_array) {
    enum { STEPS = 3000 };
    int model[STEPS];
    size_t len = 0;
    Numbers list = {0};
    wa_current.random = 4;
    for (int step = 0; step < STEPS; step++) {
        size_t i = len && below(2) ? below(len) : 0;
        if (len == 0 || below(2)) {
            wa_push(&list, model[len++] = step);
        } else if (below(4)) {
            wa_remove(&list, i);
            memmove(model + i, model + i + 1, (--len - i) * sizeof *model);
        } else {
            *wa_edit(&list, i) = model[i] = -step;
        }
        wa_check(list.len == len && memcmp(list.at, model, len * sizeof *model) == 0);
    }
}

WA_TEST(changing_a_copy_leaves_the_original) {
    Numbers list = {0};
    wa_push(&list, 1);
    Numbers other = list;
    *wa_edit(&other, 0) = 2;
    Numbers deep = WA_COPY(Numbers, &list);
    *wa_edit(&list, 0) += 2;
    wa_check(list.at[0] == 3 && other.at[0] == 2 && deep.at[0] == 1);

    Counts map = {0};
    *wa_put(&map, wa_str("a")) = 1;
    Counts copy = map;
    *wa_put(&copy, wa_str("a")) = 2;
    wa_check_same(WA_OF(Counts, &map), JSON({"a" : 1}));
}

WA_TEST(a_queue_does_not_move_at_every_push) {
    Numbers queue = {0};
    for (int i = 0; i < 1024; i++) wa_push(&queue, i);
    size_t before = wa_current.arena->used;
    for (int i = 0; i < 10000; i++) {
        wa_remove(&queue, 0);
        wa_push(&queue, i);
    }
    wa_check(wa_current.arena->used - before < 10000 * sizeof(int) * 4);
}
