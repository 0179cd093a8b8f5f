/* The twin for fidelity/tree/rewrite.py. */

#include "nodes.h"

static PyObject *placed_children(PyObject *const *arguments) {
    Group *group = (Group *)arguments[0];
    if (!is_a(arguments[0], GROUP) || !is_sequence(group->children)) return DECLINED;
    if (!group->shift) return Py_NewRef(group->children);
    PyObject *children = PySequence_List(group->children);
    for (Py_ssize_t index = 0; children && index < PyList_GET_SIZE(children); index++) {
        PyObject **child = PySequence_Fast_ITEMS(children) + index;
        bool is_placed = is_a(*child, NODE) && ((Node *)*child)->start >= 0;
        if (!is_placed || !store(child, moved(*child, group->shift))) Py_CLEAR(children);
    }
    return children;
}

const TwinSpec rewrite_twins[] = {{"placed_children(node)", placed_children}, {0}};
