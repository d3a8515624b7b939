// What the engine's own files share.
#ifndef WASMACTOR_ENGINE_H
#define WASMACTOR_ENGINE_H

#include "Python.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("wasmactor"), import_name(name)))

// The module _wasmactor, which is all that the SDK knows of the engine.
PyObject *PyInit__wasmactor(void);

// Gives the coming operation its allowance of steps before it is reported as long.
void count_steps(void);
// Makes a failed allocation end the instance, naming the author's code.
void watch_memory(void);
// While set, freed memory is zeroed, which keeps it out of the module's data.
extern int scrub_freed_memory;

PyObject *set_layout(PyObject *module, PyObject *set);
PyObject *set_from_layout(PyObject *module, PyObject *layout);

#endif
