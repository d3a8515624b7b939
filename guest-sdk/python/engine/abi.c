// The guest ABI: frames in and out, and the module _wasmactor. wasmactor/_frames.py does the same natively.
#include "engine.h"

enum { FRAME_HEADER = 5 };

IMPORT("result") void host_result(const void *frame, size_t size);
IMPORT("log") void host_log(int level, const void *text, size_t size);

static PyObject *run_operation;
static char *room;
static uint64_t operations, seed;

EXPORT("wasmactor_abi_1") void abi_version(void) {}

EXPORT("wasmactor_buffer") void *buffer(size_t size) {
  free(room);
  return room = malloc(size);
}

static void take(const char **at, void *value, size_t size) {
  memcpy(value, *at, size);
  *at += size;
}

static PyObject *take_sized(const char **at, PyObject *(*make)(const char *, Py_ssize_t)) {
  uint32_t size;
  take(at, &size, sizeof size);
  *at += size;
  return make(*at - size, size);
}

static void carry_out(int kind, const char *at) {
  uint32_t handle;
  int64_t time;
  take(&at, &handle, sizeof handle);
  take(&at, &time, sizeof time);
  take(&at, &seed, sizeof seed);
  operations++;
  count_steps();

  PyObject *args[7] = {PyLong_FromLong(kind), PyLong_FromUnsignedLong(handle), PyLong_FromLongLong(time),
                       PyLong_FromUnsignedLongLong(seed)};
  args[4] = take_sized(&at, PyUnicode_FromStringAndSize);
  args[5] = take_sized(&at, PyBytes_FromStringAndSize);
  args[6] = take_sized(&at, PyBytes_FromStringAndSize);
  PyObject *result = args[4] ? PyObject_Vectorcall(run_operation, args, Py_ARRAY_LENGTH(args), NULL) : NULL;
  if (!result) {
    PyErr_Print();
    __builtin_trap();
  }
  for (size_t i = 0; i < Py_ARRAY_LENGTH(args); i++) Py_DECREF(args[i]);
  host_result(PyBytes_AS_STRING(result), PyBytes_GET_SIZE(result));
  Py_DECREF(result);
}

EXPORT("wasmactor_run") void run(size_t size) {
  for (const char *at = room; at < room + size;) {
    int kind = *at++;
    uint32_t length;
    take(&at, &length, sizeof length);
    carry_out(kind, at);
    at += length;
  }
}

// put and put_field return the size of what they write. With no room they only measure.
static Py_ssize_t put(char *out, Py_ssize_t at, const void *bytes, Py_ssize_t size) {
  if (out) memcpy(out + at, bytes, size);
  return size;
}

static Py_ssize_t put_field(char *out, Py_ssize_t at, PyObject *field) {
  Py_ssize_t size;
  const char *bytes;
  if (PyUnicode_Check(field)) {
    if (!(bytes = PyUnicode_AsUTF8AndSize(field, &size))) return -1;
  } else if (PyBytes_Check(field)) {
    bytes = PyBytes_AS_STRING(field);
    size = PyBytes_GET_SIZE(field);
  } else if (PyList_Check(field)) {
    Py_ssize_t count = PyList_GET_SIZE(field);
    size = put(out, at, &count, sizeof count);
    for (Py_ssize_t i = 0; i < count; i++) {
      PyObject *item = PyList_GET_ITEM(field, i);
      if (!PyBytes_Check(item)) return PyErr_BadArgument() - 1;
      size += put(out, at + size, PyBytes_AS_STRING(item), PyBytes_GET_SIZE(item));
    }
    return size;
  } else {
    int64_t number = PyLong_AsLongLong(field);
    return number == -1 && PyErr_Occurred() ? -1 : put(out, at, &number, sizeof number);
  }
  return put(out, at, &size, sizeof size) + put(out, at + sizeof size, bytes, size);
}

static PyObject *frame(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  long kind = count ? PyLong_AsLong(args[0]) : PyErr_BadArgument() - 1;
  if (kind < 0) return NULL;
  Py_ssize_t length = 0;
  for (Py_ssize_t i = 1; i < count; i++) {
    Py_ssize_t size = put_field(NULL, 0, args[i]);
    if (size < 0) return NULL;
    length += size;
  }
  PyObject *result = PyBytes_FromStringAndSize(NULL, FRAME_HEADER + length);
  if (!result) return NULL;
  char *out = PyBytes_AS_STRING(result);
  out[0] = (char)kind;
  put(out, 1, &length, sizeof length);
  for (Py_ssize_t i = 1, at = FRAME_HEADER; i < count; i++) at += put_field(out, at, args[i]);
  return result;
}

static PyObject *serve(PyObject *module, PyObject *function) {
  Py_XSETREF(run_operation, Py_NewRef(function));
  Py_RETURN_NONE;
}

static PyObject *log_line(PyObject *module, PyObject *args) {
  int level;
  const char *text;
  Py_ssize_t size;
  if (!PyArg_ParseTuple(args, "iy#", &level, &text, &size)) return NULL;
  host_log(level, text, size);
  Py_RETURN_NONE;
}

static PyObject *operation_number(PyObject *module, PyObject *none) { return PyLong_FromUnsignedLongLong(operations); }

static PyObject *operation_seed(PyObject *module, PyObject *none) { return PyLong_FromUnsignedLongLong(seed); }

static PyMethodDef functions[] = {
    {"frame", _PyCFunction_CAST(frame), METH_FASTCALL},
    {"serve", serve, METH_O},
    {"log", log_line, METH_VARARGS},
    {"operation_number", operation_number, METH_NOARGS},
    {"operation_seed", operation_seed, METH_NOARGS},
    {"set_layout", set_layout, METH_O},
    {"set_from_layout", set_from_layout, METH_O},
    {0},
};

PyObject *PyInit__wasmactor(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_wasmactor", .m_methods = functions};
  return PyModuleDef_Init(&definition);
}
