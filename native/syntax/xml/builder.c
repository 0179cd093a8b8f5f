/* The twin for fidelity/syntax/xml/builder.py. */

#include "xml.h"

PyTypeObject *class_of_leaf(PyObject *text) {
    if (!is_str(text)) return NULL;
    if (contains(text, ' ')) return node_types[VERBATIM];
    return is_ascii(text) && !contains(text, '\n') ? node_types[VALUE] : NULL;
}

static PyObject *leaf(PyObject *const *arguments) {
    PyTypeObject *class = class_of_leaf(arguments[1]);
    return class ? PyObject_Vectorcall((PyObject *)class, arguments, 5, NULL) : DECLINED;
}

const TwinSpec builder_twins[] = {{"leaf(kind, text, start, end, name)", leaf}, {0}};
