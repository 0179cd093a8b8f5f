/* What the readers of data share with data.c. */

#ifndef FIDELITY_DATA_H
#define FIDELITY_DATA_H

#include "../tree/nodes.h"

/* Sets `*definition` to a module's global, unless it is set already, and keeps it for good. */
static inline bool defined_in(const char *module_name, const char *name, PyObject **definition) {
    if (*definition) return true;
    PyObject *module = PyImport_ImportModule(module_name);
    bool done = module && store(definition, PyObject_GetAttrString(module, name));
    Py_XDECREF(module);
    return done;
}

/* `make_object`, for a list of members. It declines an object with a repeated key. */
PyObject *object_of(PyObject *members, Py_ssize_t start, Py_ssize_t end, PyObject *name, PyObject *kind);

#endif
