// Starting the interpreter and loading a behaviour. All of it runs at build time.
#include "engine.h"

#include "marshal.h"
#include "pycore_import.h"
#include "pycore_pathconfig.h"

#include <stdio.h>

// CPython imports with these two, so it needs them compiled before it can start.
static const char *const bootstrap_sources[] = {
    "/lib/importlib/_bootstrap.py",
    "/lib/importlib/_bootstrap_external.py",
};
static struct _frozen bootstrap[] = {{.name = "_frozen_importlib"}, {.name = "_frozen_importlib_external"}, {0}};
static const struct _frozen no_modules[] = {{0}};
static const struct _module_alias aliases[] = {
    {"_frozen_importlib", "importlib._bootstrap"},
    {"_frozen_importlib_external", "importlib._bootstrap_external"},
    {0},
};

const struct _frozen *_PyImport_FrozenBootstrap = bootstrap;
const struct _frozen *_PyImport_FrozenStdlib = no_modules;
const struct _frozen *_PyImport_FrozenTest = no_modules;
const struct _frozen *PyImport_FrozenModules = NULL;
const struct _module_alias *_PyImport_FrozenAliases = aliases;

// There is no installation to search for: initialize sets every path.
PyStatus _PyConfig_InitPathConfig(PyConfig *config, int compute) { return PyStatus_Ok(); }

static void must(PyStatus status) {
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
}

static void initialize(int with_imports) {
  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = 1;
  must(Py_PreInitialize(&early));
  watch_memory();

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config._install_importlib = config._init_main = with_imports;
  config.site_import = config.write_bytecode = config.buffered_stdio = 0;
  config.use_hash_seed = 1;
  config.hash_seed = 0;
  config.module_search_paths_set = 1;
  must(PyWideStringList_Append(&config.module_search_paths, L"/sdk"));
  must(PyWideStringList_Append(&config.module_search_paths, L"/lib"));
  wchar_t **roots[] = {&config.prefix, &config.base_prefix, &config.exec_prefix, &config.base_exec_prefix};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(roots); i++) must(PyConfig_SetString(&config, roots[i], L"/"));
  must(PyConfig_SetString(&config, &config.executable, L""));
  must(PyConfig_SetString(&config, &config.base_executable, L""));
  must(PyConfig_SetString(&config, &config.platlibdir, L"lib"));
  must(Py_InitializeFromConfig(&config));
  PyConfig_Clear(&config);
}

// Writes the bootstrap modules' code to standard output, each after its size. The instance is then spent.
EXPORT("python_freeze") int python_freeze(void) {
  static const size_t most = 1 << 20;
  initialize(0);
  for (size_t i = 0; i < Py_ARRAY_LENGTH(bootstrap_sources); i++) {
    FILE *file = fopen(bootstrap_sources[i], "r");
    char *text = calloc(most, 1);
    if (!file || !text || !fread(text, 1, most - 1, file)) return 0;
    PyObject *code = Py_CompileStringExFlags(
        text, i ? "<frozen importlib._bootstrap_external>" : "<frozen importlib._bootstrap>", Py_file_input, NULL, 2);
    PyObject *bytes = code ? PyMarshal_WriteObjectToString(code, Py_MARSHAL_VERSION) : NULL;
    if (!bytes) return 0;
    int size = (int)PyBytes_GET_SIZE(bytes);
    fwrite(&size, sizeof size, 1, stdout);
    fwrite(PyBytes_AS_STRING(bytes), 1, size, stdout);
  }
  return fflush(stdout) == 0;
}

// Calls a function of the SDK, which reports its own failures and returns whether it had none.
static int call_sdk(const char *function) {
  PyObject *module = PyImport_ImportModule("wasmactor._engine");
  PyObject *result = module ? PyObject_CallMethod(module, function, NULL) : NULL;
  if (!result) PyErr_Print();
  Py_XDECREF(module);
  return result == Py_True;
}

// Starts the interpreter with what python_freeze wrote, read from standard input, and imports the SDK.
EXPORT("python_start") int python_start(void) {
  for (struct _frozen *module = bootstrap; module->name; module++) {
    if (fread(&module->size, sizeof module->size, 1, stdin) != 1) return 0;
    unsigned char *code = malloc(module->size);
    if (!code || fread(code, module->size, 1, stdin) != 1) return 0;
    module->code = code;
  }
  scrub_freed_memory = 1;
  initialize(1);
  return call_sdk("prepare");
}

// Imports the behaviour that standard input names.
EXPORT("python_load") int python_load(void) {
  int loaded = call_sdk("load");
  scrub_freed_memory = 0;
  return loaded;
}
