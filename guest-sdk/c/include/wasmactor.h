// The wasmactor SDK for C and C++. A behaviour includes this header and no other of the SDK's.
//
// Who owns what:
//   - The SDK owns all that it hands you or makes for you. Never free any of it.
//   - It lives until your handler returns, except what an applier leaves in the state, which the SDK keeps.
//     Plain assignment is enough for that.
//   - Make texts with wa_str or wa_format, and lists with wa_push, so that the state never points at your
//     stack or heap. Keep no pointer, and nothing about an actor, in a global variable.
#ifndef WASMACTOR_H
#define WASMACTOR_H

#include "wasmactor/behaviour.h"
#include "wasmactor/collections.h"
#include "wasmactor/runtime.h"
#include "wasmactor/text.h"
#include "wasmactor/turn.h"
#include "wasmactor/types.h"

#endif
