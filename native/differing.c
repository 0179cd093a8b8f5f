/* The twin for fidelity/syntax/differing.py. */

#include "nodes.h"

/* An entry of a hash table with linear probing. Digests are salted, so no document can crowd it. */
typedef struct {
    Py_hash_t digest;
    Py_ssize_t count;
    bool is_taken;
} Tally;

static Tally *tally_of(Tally *table, size_t size, PyObject *node) {
    Py_hash_t digest = ((Node *)node)->digest;
    size_t place = (size_t)digest & (size - 1);
    while (table[place].is_taken && table[place].digest != digest) place = (place + 1) & (size - 1);
    return table + place;
}

static bool is_list_of_nodes(PyObject *list) {
    if (!PyList_CheckExact(list)) return false;
    for (Py_ssize_t index = 0; index < PyList_GET_SIZE(list); index++)
        if (class_of(PyList_GET_ITEM(list, index)) == CLASS_COUNT) return false;
    return true;
}

static PyObject *without_equals(PyObject *const *arguments) {
    PyObject *nodes = arguments[0], *others = arguments[1], *indexes = PyList_New(0);
    if (!indexes) return NULL;
    if (!is_list_of_nodes(nodes) || !is_list_of_nodes(others)) {
        Py_DECREF(indexes);
        return DECLINED;
    }
    size_t size = 1;
    while (size <= 2 * (size_t)PyList_GET_SIZE(others)) size *= 2;
    Tally *table = PyMem_Calloc(size, sizeof *table);
    if (!table) Py_SETREF(indexes, PyErr_NoMemory());
    for (Py_ssize_t index = 0; indexes && index < PyList_GET_SIZE(others); index++) {
        Tally *tally = tally_of(table, size, PyList_GET_ITEM(others, index));
        *tally = (Tally){((Node *)PyList_GET_ITEM(others, index))->digest, tally->count + 1, true};
    }
    for (Py_ssize_t index = 0; indexes && index < PyList_GET_SIZE(nodes); index++) {
        if (tally_of(table, size, PyList_GET_ITEM(nodes, index))->count-- > 0) continue;
        PyObject *number = PyLong_FromSsize_t(index);
        if (!number || PyList_Append(indexes, number) < 0) Py_CLEAR(indexes);
        Py_XDECREF(number);
    }
    PyMem_Free(table);
    return indexes;
}

const TwinSpec differing_twins[] = {{"_without_equals(nodes, others)", without_equals}, {0}};
