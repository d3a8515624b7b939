// The build puts this before each of a behaviour's files, so that these calls go to failure.c. Address 0 can be
// written in Wasm, so an unchecked null from malloc would corrupt memory that actors share.
#pragma redefine_extname malloc wa_checked_malloc
#pragma redefine_extname calloc wa_checked_calloc
#pragma redefine_extname realloc wa_checked_realloc
#pragma redefine_extname abort wa_abort
