/* Twins for fidelity/align/scans.py. None of them calls Python code while it holds an item. */

#include "../tree/nodes.h"

#define SIZE PySequence_Fast_GET_SIZE
#define ITEM PySequence_Fast_GET_ITEM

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
    for (Py_ssize_t turn = 0; found && turn < SIZE(indexes == Py_None ? nodes : indexes); turn++) {
        Py_ssize_t index = turn;
        Node *node = indexes == Py_None || read_offset(ITEM(indexes, turn), &index) ? node_at(nodes, index) : NULL;
        if (!node || !append(found, INT(node->digest))) Py_CLEAR(found);
    }
    return found;
}

static PyObject *edited_indexes(PyObject *const *arguments) {
    PyObject *seed = arguments[0], *candidate = arguments[1], *partners = arguments[2];
    if (!is_sequence(seed) || !is_sequence(candidate) || (partners != Py_None && !is_sequence(partners)))
        return DECLINED;
    PyObject *found = PyList_New(0);
    for (Py_ssize_t i = 0; found && i < SIZE(partners == Py_None ? seed : partners); i++) {
        Py_ssize_t j = i;
        bool is_index = partners == Py_None || read_offset(ITEM(partners, i), &j);
        if (is_index && j < 0) continue;
        Node *old = node_at(seed, i), *new = is_index ? node_at(candidate, j) : NULL;
        if (!old || !new || (old->digest != new->digest && !append(found, INT(i)))) Py_CLEAR(found);
    }
    return found;
}

static PyObject *indexes_of(PyObject *const *arguments) {
    PyObject *items = arguments[0], *wanted = arguments[1];
    if (!is_sequence(items)) return DECLINED;
    PyObject *found = PyList_New(0);
    for (Py_ssize_t index = 0; found && index < SIZE(items); index++) {
        int equal = are_equal(ITEM(items, index), wanted);
        if (equal < 0 || (equal && !append(found, INT(index)))) Py_CLEAR(found);
    }
    return found;
}

static PyObject *offsets_of(PyObject *const *arguments) {
    PyObject *pieces = arguments[0];
    if (!is_sequence(pieces)) return DECLINED;
    PyObject *found = PyList_New(0);
    if (found && !append(found, INT(0))) Py_CLEAR(found);
    for (Py_ssize_t index = 0, offset = 0; found && index < SIZE(pieces); index++) {
        PyObject *piece = ITEM(pieces, index);
        bool fits = is_str(piece) && PyUnicode_GET_LENGTH(piece) <= PY_SSIZE_T_MAX - offset;
        if (fits) offset += PyUnicode_GET_LENGTH(piece);
        if (!fits || !append(found, INT(offset))) Py_CLEAR(found);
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
    return equal < 0 ? DECLINED : TUPLE(INT(head), INT(tail));
}

const TwinSpec scans_twins[] = {
    {"digests_of(nodes, indexes)", digests_of},
    {"edited_indexes(seed, candidate, partners)", edited_indexes},
    {"indexes_of(items, wanted)", indexes_of},
    {"offsets_of(pieces)", offsets_of},
    {"common_ends(seed, candidate)", common_ends},
    {0},
};
