// A set's order depends on all that was ever added to it and removed. Snapshots keep
// its table, so that a restored set goes on exactly as a replayed one would.
#include "engine.h"

#include "pycore_setobject.h"

// Returns (frozen, finger, hashes, keys), where hashes has one for each slot: 0 if it is
// unused and -1 if its key was removed. keys has (slot, key) for the others.
PyObject *set_layout(PyObject *module, PyObject *object) {
  if (!PyAnySet_CheckExact(object)) return PyErr_Format(PyExc_TypeError, "%T is not a set", object);
  PySetObject *set = (PySetObject *)object;
  PyObject *hashes = PyBytes_FromStringAndSize(NULL, (set->mask + 1) * sizeof(Py_hash_t));
  PyObject *keys = PyList_New(0);
  for (Py_ssize_t slot = 0; slot <= set->mask; slot++) {
    setentry *entry = &set->table[slot];
    ((Py_hash_t *)PyBytes_AS_STRING(hashes))[slot] = entry->key ? entry->hash : 0;
    if (entry->key && entry->key != _PySet_Dummy) {
      PyObject *pair = Py_BuildValue("nO", slot, entry->key);
      PyList_Append(keys, pair);
      Py_DECREF(pair);
    }
  }
  return Py_BuildValue("inNN", PyFrozenSet_CheckExact(object), set->finger, hashes, keys);
}

// Returns None if a key's hash is no longer what it was, as when it is the key's address.
PyObject *set_from_layout(PyObject *module, PyObject *layout) {
  int frozen;
  Py_ssize_t finger, size, slot;
  const Py_hash_t *hashes;
  PyObject *keys, *key;
  if (!PyArg_ParseTuple(layout, "iny#O!", &frozen, &finger, &hashes, &size, &PyList_Type, &keys)) return NULL;
  Py_ssize_t slots = size / sizeof(Py_hash_t);
  if (slots < PySet_MINSIZE || slots & (slots - 1)) Py_RETURN_NONE;

  PySetObject *set = (PySetObject *)(frozen ? PyFrozenSet_New(NULL) : PySet_New(NULL));
  if (slots > PySet_MINSIZE) set->table = PyMem_Calloc(slots, sizeof(setentry));
  set->mask = slots - 1;
  set->finger = finger;
  for (slot = 0; slot < slots; slot++) {
    if (hashes[slot] != -1) continue;
    set->table[slot] = (setentry){_PySet_Dummy, -1};
    set->fill++;
  }
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(keys); i++) {
    if (!PyArg_ParseTuple(PyList_GET_ITEM(keys, i), "nO", &slot, &key) || slot < 0 || slot >= slots ||
        set->table[slot].key || PyObject_Hash(key) != hashes[slot]) {
      Py_DECREF(set);
      return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    set->table[slot] = (setentry){Py_NewRef(key), hashes[slot]};
    set->fill++;
    set->used++;
  }
  return (PyObject *)set;
}
