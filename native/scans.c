/* Twins for fidelity/align/scans.py. None of them calls Python code while it holds an item. */

#include "nodes.h"

#define SIZE PySequence_Fast_GET_SIZE
#define ITEM PySequence_Fast_GET_ITEM

/* Each step takes the list so far, and gives it back; or frees it, and gives NULL or DECLINED. */
static bool is_going(PyObject *list) { return list && list != DECLINED; }

static PyObject *declined(PyObject *list) {
    Py_DECREF(list);
    return DECLINED;
}

static PyObject *appended(PyObject *list, Py_ssize_t value) {
    PyObject *number = PyLong_FromSsize_t(value);
    if (!number || PyList_Append(list, number) < 0) Py_CLEAR(list);
    Py_XDECREF(number);
    return list;
}

static Node *node_at(PyObject *nodes, Py_ssize_t index) {
    return 0 <= index && index < SIZE(nodes) && is_a(ITEM(nodes, index), NODE) ? (Node *)ITEM(nodes, index) : NULL;
}

/* Whether two strings or two integers are equal, and for anything else -1. */
static int are_equal(PyObject *first, PyObject *second) {
    bool are_plain = (is_str(first) && is_str(second)) || (PyLong_CheckExact(first) && PyLong_CheckExact(second));
    return are_plain ? PyObject_RichCompareBool(first, second, Py_EQ) : -1;
}

static PyObject *digests_of(PyObject *const *arguments) {
    PyObject *nodes = arguments[0], *indexes = arguments[1];
    if (!is_sequence(nodes) || (indexes != Py_None && !is_sequence(indexes))) return DECLINED;
    PyObject *found = PyList_New(0);
    for (Py_ssize_t turn = 0; is_going(found) && turn < SIZE(indexes == Py_None ? nodes : indexes); turn++) {
        Py_ssize_t index = turn;
        Node *node = indexes == Py_None || read_offset(ITEM(indexes, turn), &index) ? node_at(nodes, index) : NULL;
        found = node ? appended(found, node->digest) : declined(found);
    }
    return found;
}

static PyObject *edited_indexes(PyObject *const *arguments) {
    PyObject *seed = arguments[0], *candidate = arguments[1], *partners = arguments[2];
    if (!is_sequence(seed) || !is_sequence(candidate) || (partners != Py_None && !is_sequence(partners)))
        return DECLINED;
    PyObject *found = PyList_New(0);
    for (Py_ssize_t i = 0; is_going(found) && i < SIZE(partners == Py_None ? seed : partners); i++) {
        Py_ssize_t j = i;
        if (partners != Py_None && !read_offset(ITEM(partners, i), &j)) return declined(found);
        if (j < 0) continue;
        Node *old = node_at(seed, i), *new = node_at(candidate, j);
        if (!old || !new) return declined(found);
        if (old->digest != new->digest) found = appended(found, i);
    }
    return found;
}

static PyObject *indexes_of(PyObject *const *arguments) {
    PyObject *items = arguments[0], *wanted = arguments[1];
    if (!is_sequence(items)) return DECLINED;
    PyObject *found = PyList_New(0);
    for (Py_ssize_t index = 0; is_going(found) && index < SIZE(items); index++) {
        int equal = are_equal(ITEM(items, index), wanted);
        if (equal) found = equal < 0 ? declined(found) : appended(found, index);
    }
    return found;
}

static PyObject *offsets_of(PyObject *const *arguments) {
    PyObject *pieces = arguments[0];
    if (!is_sequence(pieces)) return DECLINED;
    PyObject *found = PyList_New(0);
    if (found) found = appended(found, 0);
    for (Py_ssize_t index = 0, offset = 0; is_going(found) && index < SIZE(pieces); index++) {
        PyObject *piece = ITEM(pieces, index);
        if (!is_str(piece) || PyUnicode_GET_LENGTH(piece) > PY_SSIZE_T_MAX - offset) return declined(found);
        found = appended(found, offset += PyUnicode_GET_LENGTH(piece));
    }
    return found;
}

static PyObject *common_ends(PyObject *const *arguments) {
    PyObject *seed = arguments[0], *candidate = arguments[1];
    if (!is_sequence(seed) || !is_sequence(candidate)) return DECLINED;
    Py_ssize_t last = SIZE(seed) - 1, new_last = SIZE(candidate) - 1, shorter = Py_MIN(last, new_last) + 1;
    Py_ssize_t head = 0, tail = 0;
    int equal = 0;
    while (head < shorter && (equal = are_equal(ITEM(seed, head), ITEM(candidate, head))) > 0) head++;
    if (equal < 0) return DECLINED;
    while (head + tail < shorter && (equal = are_equal(ITEM(seed, last - tail), ITEM(candidate, new_last - tail))) > 0)
        tail++;
    return equal < 0 ? DECLINED : Py_BuildValue("nn", head, tail);
}

const TwinSpec scan_twins[] = {
    {"digests_of(nodes, indexes)", digests_of},
    {"edited_indexes(seed, candidate, partners)", edited_indexes},
    {"indexes_of(items, wanted)", indexes_of},
    {"offsets_of(pieces)", offsets_of},
    {"common_ends(seed, candidate)", common_ends},
    {0},
};
