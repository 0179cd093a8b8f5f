/* The twin for fidelity/syntax/xml/siblings.py. */

#include "xml.h"

static PyObject *name_or_empty(PyObject *node) {
    return ((Node *)node)->name == Py_None ? names.empty : ((Node *)node)->name;
}

/* Insertion keeps namesakes in their order, so Python can take over a list that proves to be far from sorted. */
bool sort_by_name(PyObject *list) {
    PyObject **nodes = PySequence_Fast_ITEMS(list);
    for (Py_ssize_t next = 0, moves = 0; next < PyList_GET_SIZE(list); next++) {
        PyObject *node = nodes[next];
        if (moves > 16 * next || !is_a(node, NODE) || !is_str(name_or_empty(node))) return false;
        Py_ssize_t index = next;
        for (; index && PyUnicode_Compare(name_or_empty(nodes[index - 1]), name_or_empty(node)) > 0; index--, moves++)
            nodes[index] = nodes[index - 1];
        nodes[index] = node;
    }
    return true;
}

static PyObject *sort(PyObject *const *arguments) {
    return is_list(arguments[0]) && sort_by_name(arguments[0]) ? Py_NewRef(Py_None) : DECLINED;
}

const TwinSpec siblings_twins[] = {{"sort_by_name(nodes)", sort}, {0}};
