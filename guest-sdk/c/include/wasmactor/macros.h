// What the other headers' macros are made of. A name that ends in an underscore is not for behaviours.
#ifndef WASMACTOR_MACROS_H
#define WASMACTOR_MACROS_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#ifdef __cplusplus
#define WA_BEGIN_ extern "C" {
#define WA_END_ }
#define WA_LINKAGE_ extern "C"
#define WA_EXACTLY_(Type, value) static_cast<Type>(value)
#define WA_POINTER_TO_(T, pointer) static_cast<const T *>(pointer)
#define WA_TEMPORARY_(T, ...) wa_address_of_<T>({__VA_ARGS__})
template <typename T> const T *wa_address_of_(const T &value) { return &value; }
#else
#define WA_BEGIN_
#define WA_END_
#define WA_LINKAGE_
// C would only warn of a pointer of the wrong type.
#define WA_EXACTLY_(Type, value) _Generic((value), Type: (value))
#define WA_POINTER_TO_(T, pointer) _Generic((pointer), T *: (pointer), const T *: (pointer))
#define WA_TEMPORARY_(T, ...) (&(T){__VA_ARGS__})
#endif

#define WA_PRINTF_(at) __attribute__((format(printf, at, (at) + 1)))
#define WA_MUST_USE_ __attribute__((warn_unused_result))
#define WA_DESCRIPTOR_ __attribute__((unused)) static const

#define WA_FIRST_(first, ...) first
#define WA_UNWRAP_(...) __VA_ARGS__
#define WA_CALL_(macro, ...) macro(__VA_ARGS__)

// WA_EACH_ is macro(with, item) for each item. Every scan lets one more through.
#define WA_EACH_(macro, with, ...) __VA_OPT__(WA_SCAN_(WA_STEP_(macro, with, __VA_ARGS__)))
#define WA_STEP_(macro, with, item, ...) macro(with, item) __VA_OPT__(WA_AGAIN_ WA_PARENS_(macro, with, __VA_ARGS__))
#define WA_AGAIN_() WA_STEP_
#define WA_PARENS_ ()
#define WA_SCAN_(...) WA_SCAN16_(WA_SCAN16_(WA_SCAN16_(WA_SCAN16_(__VA_ARGS__))))
#define WA_SCAN16_(...) WA_SCAN4_(WA_SCAN4_(WA_SCAN4_(WA_SCAN4_(__VA_ARGS__))))
#define WA_SCAN4_(...) WA_SCAN1_(WA_SCAN1_(WA_SCAN1_(WA_SCAN1_(__VA_ARGS__))))
#define WA_SCAN1_(...) __VA_ARGS__
// clang-format on

#endif
