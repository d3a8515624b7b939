// The numbers of the guest ABI, version 1.
#ifndef WA_ABI_H
#define WA_ABI_H

typedef enum wa_op_kind {
    WA_OP_DESCRIBE = 1,
    WA_OP_LOAD,
    WA_OP_APPLY,
    WA_OP_DECIDE,
    WA_OP_QUERY,
    WA_OP_STATE,
    WA_OP_SNAPSHOT,
    WA_OP_DROP,
} wa_op_kind;

typedef enum wa_status { WA_OK = 1, WA_REJECTED, WA_INVALID, WA_PANICKED, WA_STASHED } wa_status;

typedef enum wa_effect_kind {
    WA_EFFECT_EMIT = 1,
    WA_EFFECT_TELL,
    WA_EFFECT_ASK,
    WA_EFFECT_START_TIMER,
    WA_EFFECT_CANCEL_TIMER,
    WA_EFFECT_DEFER_REPLY,
    WA_EFFECT_REPLY,
    WA_EFFECT_SPAWN,
    WA_EFFECT_DIRECT,
    WA_EFFECT_WATCH,
    WA_EFFECT_UNWATCH,
    WA_EFFECT_STOP,
    WA_EFFECT_PUBLISH,
    WA_EFFECT_FETCH,
} wa_effect_kind;

#endif
