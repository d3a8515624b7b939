// Naming the author's code when the host is about to end the instance, which adds its error output to the failure.
#include "engine.h"

#include "pycore_frame.h"

#include <malloc.h>
#include <stdio.h>

enum {
  // Reached within the default fuel by any loop whose steps cost under 10,000 units each.
  LONG_TURN_STEPS = 1000000,
  MOST_FRAMES = 6,
};

unsigned wasmactor_steps_left;
int scrub_freed_memory;

static void print_stack(const char *heading) {
  static int printing; // A name that is not ASCII needs memory, which may have run out.
  PyThreadState *thread = PyThreadState_GetUnchecked();
  if (printing || !thread) return;
  printing = 1;
  fprintf(stderr, "%s (most recent call first):\n", heading);
  int shown = 0;
  for (_PyInterpreterFrame *frame = thread->current_frame; frame && shown < MOST_FRAMES; frame = frame->previous) {
    if (_PyFrame_IsIncomplete(frame)) continue;
    PyCodeObject *code = _PyFrame_GetCode(frame);
    const char *file = PyUnicode_AsUTF8(code->co_filename), *function = PyUnicode_AsUTF8(code->co_name);
    if (!file || !function || !strncmp(file, "/sdk/", 5)) continue;
    if (!strncmp(file, "/app/", 5)) file += 5;
    fprintf(stderr, "  File \"%s\", line %d, in %s\n", file, PyUnstable_InterpreterFrame_GetLine(frame), function);
    shown++;
  }
  printing = 0;
}

void count_steps(void) { wasmactor_steps_left = LONG_TURN_STEPS; }

// A guest is not told when its fuel runs out, so it says once, well before, where it is.
void wasmactor_report_long_turn(void) { print_stack("Still running after a million steps"); }

// A MemoryError could be caught, and then a turn's outcome would depend on its neighbours' memory.
static void *granted(void *memory) {
  if (memory) return memory;
  print_stack("Out of memory");
  __builtin_trap();
}

static void *allocate(void *context, size_t size) { return granted(malloc(size ? size : 1)); }

static void *allocate_zeroed(void *context, size_t count, size_t size) {
  return granted(count && size ? calloc(count, size) : calloc(1, 1));
}

static void *resize(void *context, void *memory, size_t size) { return granted(realloc(memory, size ? size : 1)); }

static void release(void *context, void *memory) {
  if (scrub_freed_memory && memory) explicit_bzero(memory, malloc_usable_size(memory));
  free(memory);
}

void watch_memory(void) {
  PyMemAllocatorEx allocator = {NULL, allocate, allocate_zeroed, resize, release};
  PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &allocator);
}
