// The optional members exist only for the build, which reads them as a field's range.
// A plain `bigint` is a signed 64-bit integer.

/** A whole number that a `number` holds exactly: at most 2^53 - 1 either side of zero. */
export type Int = number & { readonly __int?: never };
/** A whole number from -2^31 to 2^31 - 1. */
export type Int32 = number & { readonly __int32?: never };
/** A whole number from 0 to 2^32 - 1. */
export type Uint32 = number & { readonly __uint32?: never };
/** A whole number from 0 to 2^64 - 1. */
export type Uint64 = bigint & { readonly __uint64?: never };
