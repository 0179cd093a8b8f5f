/* The twin for fidelity/tree/equals.py. */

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
    if (!is_list(list)) return false;
    for (Py_ssize_t index = 0; index < PyList_GET_SIZE(list); index++)
        if (!is_node(PyList_GET_ITEM(list, index))) return false;
    return true;
}

static PyObject *unequal(PyObject *const *arguments) {
    PyObject *nodes = arguments[0], *others = arguments[1], *indexes = PyList_New(0);
    /* Making the list may run the collector, and so any code. Nothing after it does. */
    if (!indexes || !is_list_of_nodes(nodes) || !is_list_of_nodes(others)) {
        Py_XDECREF(indexes);
        return NULL;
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
        bool has_equal = tally_of(table, size, PyList_GET_ITEM(nodes, index))->count-- > 0;
        if (!has_equal && !append(indexes, INT(index))) Py_CLEAR(indexes);
    }
    PyMem_Free(table);
    return indexes;
}

const TwinSpec equals_twins[] = {{"unequal(nodes, others)", unequal}, {0}};
