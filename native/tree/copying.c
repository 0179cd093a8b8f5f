/* Copies of nodes, as fidelity/tree/copying.py writes them for each class. */

#include "nodes.h"
#include <structmember.h>

/* The slots that classes written in Python add, of which one may be `shift`. */
static int copy_slots(PyObject *copy, PyObject *node, NodeClass class, Py_ssize_t distance) {
    for (PyTypeObject *type = Py_TYPE(copy); type != node_types[class]; type = type->tp_base)
        for (PyMemberDef *slot = type->tp_members; slot && slot->name; slot++) {
            if (slot->type != T_OBJECT_EX) continue;
            PyObject *value = *(PyObject **)((char *)node + slot->offset);
            Py_ssize_t shift;
            if (value && distance && strcmp(slot->name, "shift") == 0 && read_offset(value, &shift)) {
                if (!(value = INT(plus(shift, distance)))) return -1;
            } else {
                Py_XINCREF(value);
            }
            *(PyObject **)((char *)copy + slot->offset) = value;
        }
    return 0;
}

PyObject *shifted_copy(PyObject *node, Py_ssize_t distance) {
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
