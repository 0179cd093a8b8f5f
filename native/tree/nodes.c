/* Twins for fidelity/tree/nodes.py. */

#include "nodes.h"

#define FEW 48

static PyObject *node_copy(PyObject *const *arguments) {
    return is_a(arguments[0], NODE) ? shifted_copy(arguments[0], 0) : DECLINED;
}

static PyObject *node_moved(PyObject *const *arguments) {
    Py_ssize_t distance = PyNumber_AsSsize_t(arguments[1], PyExc_OverflowError);
    if (distance == -1 && PyErr_Occurred()) return NULL;
    return is_a(arguments[0], NODE) ? moved(arguments[0], distance) : DECLINED;
}

static int compare_digests(const void *first, const void *second) {
    Py_hash_t a = *(const Py_hash_t *)first, b = *(const Py_hash_t *)second;
    return (a > b) - (a < b);
}

static void sort_digests(Py_hash_t *digests, Py_ssize_t count) {
    if (count > FEW) {
        qsort(digests, (size_t)count, sizeof *digests, compare_digests);
        return;
    }
    for (Py_ssize_t next = 1; next < count; next++) {
        Py_hash_t digest = digests[next];
        Py_ssize_t index = next;
        for (; index && digests[index - 1] > digest; index--) digests[index] = digests[index - 1];
        digests[index] = digest;
    }
}

/* `digests` has room for `count` children. */
static PyObject *sum_up(Group *group, Seal *seal, PyObject *children, Py_hash_t *digests, Py_ssize_t count) {
    double weight = 0.0, essential = 0.0;
    int linked = group->label != Py_None;
    for (Py_ssize_t index = 0; index < count; index++) {
        /* A subclass's `linked` may be a property, and so do anything to the list. */
        if (index >= PySequence_Fast_GET_SIZE(children)) return DECLINED;
        PyObject *child = PySequence_Fast_GET_ITEM(children, index);
        if (!is_node(child)) return DECLINED;
        weight += ((Node *)child)->weight;
        essential += ((Node *)child)->essential;
        digests[index] = ((Node *)child)->digest;
        if (!linked) {
            Py_INCREF(child);
            linked = is_linked(child);
            Py_DECREF(child);
            if (linked < 0) return NULL;
        }
    }
    if (!seal->ordered) sort_digests(digests, count);
    for (Py_ssize_t index = 0; index < count; index++) add_int(&seal->digest, digests[index]);
    if (!seal->ordered && count && digests[0] != digests[count - 1]) add_int(&seal->digest, 0);
    group->scale = 1.0;
    if (!count) {
        weight = seal->unit;
        essential = seal->essential_unit;
    } else if (seal->record && 0 < essential && essential < weight - essential) {
        group->scale = (weight - essential) / essential;
        essential = weight - essential;
        weight = 2 * essential;
    }
    group->linked = (char)linked;
    group->node.weight = weight;
    group->node.essential = essential;
    group->node.digest = finished(seal->digest);
    Py_RETURN_NONE;
}

static PyObject *group_seal(PyObject *const *arguments) {
    Group *group = (Group *)arguments[0];
    Seal seal;
    if (!is_a(arguments[0], GROUP) || !group->label || !begin_seal(&seal, group->node.kind, group->node.name))
        return DECLINED;
    PyObject *label = group->label == Py_None ? Py_NewRef(names.empty) : label_text(group->label);
    if (!label) return NULL;
    add_text(&seal.digest, label);
    Py_DECREF(label);
    if (!is_sequence(group->children)) return DECLINED;

    Py_ssize_t count = PySequence_Fast_GET_SIZE(group->children);
    Py_hash_t few[FEW], *digests = count <= FEW ? few : PyMem_New(Py_hash_t, count);
    if (!digests) return PyErr_NoMemory();
    PyObject *children = Py_NewRef(group->children);
    PyObject *result = sum_up(group, &seal, children, digests, count);
    Py_DECREF(children);
    if (digests != few) PyMem_Free(digests);
    return result;
}

static PyObject *group_init(PyObject *const *arguments) {
    enum { SELF, KIND, CHILDREN, START, END, NAME, KEY, TITLE, LABEL };
    Group *group = (Group *)arguments[SELF];
    Py_ssize_t start, end;
    if (!is_a(arguments[SELF], GROUP) || !read_offset(arguments[START], &start) || !read_offset(arguments[END], &end))
        return DECLINED;
    place(&group->node, arguments[KIND], start, end, arguments[NAME], arguments[TITLE]);
    SET(group->children, arguments[CHILDREN]);
    SET(group->key, arguments[KEY]);
    SET(group->label, arguments[LABEL]);
    group->shift = 0;
    PyObject *result = is_exactly(arguments[SELF], GROUP) ? group_seal(arguments) : DECLINED;
    return is_declined(result) ? PyObject_CallMethodNoArgs(arguments[SELF], names._seal) : result;
}

const TwinSpec nodes_twins[] = {
    {"Node._copy(self)", node_copy},
    {"Node.moved(self, distance)", node_moved},
    {"Group.__init__(self, kind, children, start, end, name, key, title, label)", group_init},
    {"Group._seal(self)", group_seal},
    {0},
};
