/* The node classes: what they hold, and how they are made and freed. Their methods come from Python's. */

#include "nodes.h"
#include <structmember.h>

PyTypeObject *node_types[CLASS_COUNT];

Layout kind_layout = {
    .name = "Kind",
    .slots = {"name", "unit", "essential_unit", "ordered", "record", "step", "loose"},
};

const NodeShape node_shapes[CLASS_COUNT] = {
    [NODE] = {NODE, sizeof(Node), 3, 0},
    [GROUP] = {NODE, sizeof(Group), 6, offsetof(Group, shift)},
    [VALUE] = {NODE, sizeof(Leaf), 5, 0},
    [NUMBER] = {VALUE, sizeof(Leaf), 5, 0},
    [POINT] = {VALUE, sizeof(Leaf), 5, 0},
    [REFERENCE] = {VALUE, sizeof(Reference), 6, 0},
    [INHERITED] = {VALUE, sizeof(Inherited), 8, offsetof(Inherited, shift)},
    [TEXT] = {NODE, sizeof(Text), 7, offsetof(Text, shift)},
    [VERBATIM] = {NODE, sizeof(Leaf), 5, 0},
};

#define FIELD(holder, field, type) {#field, type, offsetof(holder, field), 0, NULL}
#define OBJECT(holder, field) FIELD(holder, field, T_OBJECT_EX)
#define FIELDS(...) (PyMemberDef[]){__VA_ARGS__, {0}}

static const struct {
    const char *name;
    PyMemberDef *fields;
} declarations[CLASS_COUNT] = {
    [NODE] = {"fidelity.tree.nodes.Node",
              FIELDS(OBJECT(Node, kind), OBJECT(Node, name), OBJECT(Node, title), FIELD(Node, start, T_PYSSIZET),
                     FIELD(Node, end, T_PYSSIZET), FIELD(Node, digest, T_PYSSIZET), FIELD(Node, weight, T_DOUBLE),
                     FIELD(Node, essential, T_DOUBLE))},
    [GROUP] = {"fidelity.tree.nodes.Group",
               FIELDS(OBJECT(Group, children), OBJECT(Group, key), OBJECT(Group, label),
                      FIELD(Group, shift, T_PYSSIZET), FIELD(Group, scale, T_DOUBLE), FIELD(Group, linked, T_BOOL))},
    [VALUE] = {"fidelity.tree.values.Value", FIELDS(OBJECT(Leaf, meaning), OBJECT(Leaf, shown))},
    [NUMBER] = {"fidelity.tree.values.Number", (PyMemberDef[]){{0}}},
    [POINT] = {"fidelity.tree.values.Point", (PyMemberDef[]){{0}}},
    [REFERENCE] = {"fidelity.tree.values.Reference", FIELDS(OBJECT(Reference, target))},
    [INHERITED] = {"fidelity.tree.values.Inherited",
                   FIELDS(OBJECT(Inherited, form), OBJECT(Inherited, origin), OBJECT(Inherited, written),
                          FIELD(Inherited, shift, T_PYSSIZET))},
    [TEXT] = {"fidelity.tree.texts.Text",
              FIELDS(OBJECT(Leaf, meaning), OBJECT(Leaf, shown), OBJECT(Text, children), OBJECT(Text, extents),
                     FIELD(Text, shift, T_PYSSIZET), FIELD(Text, linked, T_BOOL))},
    [VERBATIM] = {"fidelity.tree.texts.Verbatim", FIELDS(OBJECT(Leaf, meaning), OBJECT(Leaf, shown))},
};

static int node_traverse(PyObject *self, visitproc visit, void *arg) {
    PyObject **pointers = pointers_of(self);
    for (Py_ssize_t index = node_shapes[class_of(self)].pointers; index--;) Py_VISIT(pointers[index]);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static int node_clear(PyObject *self) {
    PyObject **pointers = pointers_of(self);
    for (Py_ssize_t index = node_shapes[class_of(self)].pointers; index--;) Py_CLEAR(pointers[index]);
    return 0;
}

/* A deep tree cannot exhaust the stack: the lists and tuples between its nodes put their freeing off. */
static void node_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    node_clear(self);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

static PyObject *initializers[CLASS_COUNT];

/* `Value(...)`, with no tuple or dict for the arguments. Subclasses do not inherit it. */
static PyObject *construct(PyObject *type, PyObject *const *arguments, size_t count, PyObject *keywords) {
    int class = GROUP;
    while ((PyObject *)node_types[class] != type) class++;
    if (!initializers[class]) {
        PyObject *initializer = PyObject_GetAttr(type, names.__init__);
        if (!initializer) return NULL;
        if (!is_twin(initializer)) {
            Py_DECREF(initializer);
            return PyErr_Format(PyExc_TypeError, "%R has no compiled __init__", type);
        }
        initializers[class] = initializer;
    }
    PyObject *node = new_node(class);
    if (!node) return NULL;
    if (!succeeded(call_twin(initializers[class], node, arguments, PyVectorcall_NARGS(count), keywords)))
        Py_CLEAR(node);
    return node;
}

int prepare_nodes(void) {
    for (int class = NODE; class < CLASS_COUNT; class++) {
        PyType_Slot slots[] = {
            {Py_tp_members, declarations[class].fields},
            {Py_tp_traverse, node_traverse},
            {Py_tp_clear, node_clear},
            {Py_tp_dealloc, node_dealloc},
            {0},
        };
        unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC;
        PyType_Spec spec = {declarations[class].name, (int)node_shapes[class].size, 0, flags, slots};
        PyObject *base = class == NODE ? NULL : (PyObject *)node_types[node_shapes[class].base];
        if (!(node_types[class] = (PyTypeObject *)PyType_FromSpecWithBases(&spec, base))) return -1;
        if (class != NODE) node_types[class]->tp_vectorcall = construct;
    }
    return 0;
}

PyTypeObject *node_type_named(const char *name) {
    for (int class = NODE; class < CLASS_COUNT; class++)
        if (strcmp(strrchr(declarations[class].name, '.') + 1, name) == 0) return node_types[class];
    return NULL;
}

int is_linked(PyObject *node) {
    if (is_exactly(node, VALUE) || is_exactly(node, NUMBER) || is_exactly(node, VERBATIM) ||
        is_exactly(node, INHERITED) || is_exactly(node, POINT))
        return false;
    if (is_exactly(node, GROUP)) return ((Group *)node)->linked;
    if (is_exactly(node, TEXT)) return ((Text *)node)->linked;
    if (is_exactly(node, REFERENCE)) return true;
    PyObject *linked = PyObject_GetAttr(node, names.linked);
    if (!linked) return -1;
    int truth = PyObject_IsTrue(linked);
    Py_DECREF(linked);
    return truth;
}
