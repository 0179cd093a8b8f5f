/* Copies of nodes: the twins of what fidelity/tree/copying.py writes for each class. */

#include "nodes.h"
#include <structmember.h>

/* Wraps around, where a signed sum would be undefined. */
static Py_ssize_t plus(Py_ssize_t offset, Py_ssize_t distance) { return (Py_ssize_t)((size_t)offset + (size_t)distance); }

/* The slots that classes written in Python add, of which one may be `shift`. */
static int copy_slots(PyObject *copy, PyObject *node, NodeClass class, Py_ssize_t distance) {
    for (PyTypeObject *type = Py_TYPE(copy); type != node_types[class]; type = type->tp_base)
        for (PyMemberDef *slot = type->tp_members; slot && slot->name; slot++) {
            if (slot->type != T_OBJECT_EX) continue;
            PyObject *value = *(PyObject **)((char *)node + slot->offset);
            Py_ssize_t shift;
            if (value && distance && strcmp(slot->name, "shift") == 0 && read_offset(value, &shift)) {
                if (!(value = PyLong_FromSsize_t(plus(shift, distance)))) return -1;
            } else {
                Py_XINCREF(value);
            }
            *(PyObject **)((char *)copy + slot->offset) = value;
        }
    return 0;
}

static PyObject *shifted_copy(PyObject *node, Py_ssize_t distance) {
    NodeClass class = class_of(node);
    const NodeShape *shape = &node_shapes[class];
    PyObject *copy = PyType_GenericAlloc(Py_TYPE(node), 0);
    if (!copy) return NULL;
    memcpy(copy + 1, node + 1, (size_t)shape->size - sizeof(PyObject));
    for (Py_ssize_t index = 0; index < shape->pointers; index++) Py_XINCREF(pointers_of(copy)[index]);
    if (shape->shift) {
        Py_ssize_t *shift = (Py_ssize_t *)((char *)copy + shape->shift);
        *shift = plus(*shift, distance);
    }
    if (copy_slots(copy, node, class, distance) < 0) Py_CLEAR(copy);
    return copy;
}

PyObject *moved(PyObject *node, Py_ssize_t distance) {
    Node *copy = (Node *)shifted_copy(node, distance);
    if (!copy) return NULL;
    copy->start = copy->start > 0 ? plus(copy->start, distance) : distance;
    copy->end = copy->end > 0 ? plus(copy->end, distance) : distance;
    return (PyObject *)copy;
}

static PyObject *node_copy(PyObject *const *arguments) {
    return is_a(arguments[0], NODE) ? shifted_copy(arguments[0], 0) : DECLINED;
}

static PyObject *node_moved(PyObject *const *arguments) {
    Py_ssize_t distance = PyNumber_AsSsize_t(arguments[1], PyExc_OverflowError);
    if (distance == -1 && PyErr_Occurred()) return NULL;
    return is_a(arguments[0], NODE) ? moved(arguments[0], distance) : DECLINED;
}

/* Of fidelity/tree/rewrite.py. */
static PyObject *placed_children(PyObject *const *arguments) {
    Group *group = (Group *)arguments[0];
    if (!is_a(arguments[0], GROUP) || !is_sequence(group->children)) return DECLINED;
    if (!group->shift) return Py_NewRef(group->children);
    PyObject *children = PySequence_List(group->children);
    for (Py_ssize_t index = 0; children && index < PyList_GET_SIZE(children); index++) {
        PyObject *child = PyList_GET_ITEM(children, index);
        if (!is_a(child, NODE) || ((Node *)child)->start < 0) {
            Py_DECREF(children);
            return DECLINED;
        }
        PyObject *copy = moved(child, group->shift);
        if (!copy || PyList_SetItem(children, index, copy) < 0) Py_CLEAR(children);
    }
    return children;
}

const TwinSpec copy_twins[] = {
    {"Node._copy(self)", node_copy},
    {"Node.moved(self, distance)", node_moved},
    {"placed_children(node)", placed_children},
    {0},
};
