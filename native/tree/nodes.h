/* The nodes of `fidelity.tree`, with their numbers held in place. */

#ifndef FIDELITY_NODES_H
#define FIDELITY_NODES_H

#include "digests.h"

#define NOWHERE (-1) /* = tree.NOWHERE */

/* Any of the pointers may be NULL: Python can make a node without filling it. */
typedef struct {
    PyObject_HEAD
    Py_ssize_t start, end;
    Py_hash_t digest;
    double weight, essential;
    PyObject *kind, *name, *title;
} Node;

typedef struct {
    Node node;
    PyObject *children, *key, *label;
    Py_ssize_t shift;
    double scale;
    char linked;
} Group;

/* A `Value` or a `Verbatim`. */
typedef struct {
    Node node;
    PyObject *meaning, *shown;
} Leaf;

typedef struct {
    Leaf leaf;
    PyObject *target;
} Reference;

typedef struct {
    Leaf leaf;
    PyObject *form, *origin, *written;
    Py_ssize_t shift;
} Inherited;

typedef struct {
    Leaf leaf;
    PyObject *children, *extents;
    Py_ssize_t shift;
    char linked;
} Text;

typedef enum { NODE, GROUP, VALUE, NUMBER, POINT, REFERENCE, INHERITED, TEXT, VERBATIM, CLASS_COUNT } NodeClass;

extern PyTypeObject *node_types[CLASS_COUNT];

/* Each class has its pointers side by side, from `Node.kind` on. */
typedef struct {
    NodeClass base;
    Py_ssize_t size, pointers, shift; /* `shift` is that field's offset, or 0 */
} NodeShape;

extern const NodeShape node_shapes[CLASS_COUNT];

int prepare_nodes(void);
/* The class here that stands for this one of Python's, or NULL. */
PyTypeObject *node_type_named(const char *name);

static inline bool is_a(PyObject *object, NodeClass class) { return PyObject_TypeCheck(object, node_types[class]); }

static inline bool is_exactly(PyObject *object, NodeClass class) { return Py_IS_TYPE(object, node_types[class]); }

/* The nearest of the classes here. For what is no node, CLASS_COUNT. NODE is the rarest, and is tried last. */
static inline NodeClass class_of(PyObject *object) {
    for (PyTypeObject *type = Py_TYPE(object); type; type = type->tp_base)
        for (int class = GROUP; class <= CLASS_COUNT; class++)
            if (type == node_types[class % CLASS_COUNT]) return class % CLASS_COUNT;
    return CLASS_COUNT;
}

static inline bool is_node(PyObject *object) { return class_of(object) != CLASS_COUNT; }

static inline PyObject **pointers_of(PyObject *node) { return (PyObject **)((char *)node + offsetof(Node, kind)); }

static inline PyObject *new_node(NodeClass class) { return PyType_GenericAlloc(node_types[class], 0); }

/* `Group(...)`. It takes over `children`, which may be NULL. */
static inline PyObject *new_group(PyObject *kind, PyObject *children, Py_ssize_t start, Py_ssize_t end,
                                  PyObject *name) {
    return CALL(HELD(node_types[GROUP]), HELD(kind), children, INT(start), INT(end), HELD(name));
}

enum { KIND_NAME, KIND_UNIT, KIND_ESSENTIAL_UNIT, KIND_ORDERED, KIND_RECORD, KIND_STEP, KIND_LOOSE };

/* What sealing needs of a `Kind`, and the start of a digest. */
typedef struct {
    Digest digest;
    double unit, essential_unit;
    bool ordered, record;
} Seal;

/* False if the kind or the name is unusual, and Python must do the work. */
static inline bool begin_seal(Seal *seal, PyObject *kind, PyObject *name) {
    if (!is_instance(kind, &kind_layout) || (name != Py_None && !is_str(name))) return false;
    PyObject *kind_name = SLOT(kind, kind_layout, KIND_NAME), *unit = SLOT(kind, kind_layout, KIND_UNIT),
             *essential_unit = SLOT(kind, kind_layout, KIND_ESSENTIAL_UNIT),
             *ordered = SLOT(kind, kind_layout, KIND_ORDERED), *record = SLOT(kind, kind_layout, KIND_RECORD);
    if (!is_str(kind_name) || !unit || !PyFloat_CheckExact(unit) || !essential_unit ||
        !PyFloat_CheckExact(essential_unit) || (ordered != Py_True && ordered != Py_False) ||
        (record != Py_True && record != Py_False))
        return false;
    *seal = (Seal){
        new_digest(), PyFloat_AS_DOUBLE(unit), PyFloat_AS_DOUBLE(essential_unit), ordered == Py_True, record == Py_True,
    };
    add_text(&seal->digest, kind_name);
    add_text(&seal->digest, name);
    return true;
}

static inline Py_hash_t leaf_digest(const Seal *seal, PyObject *form, PyObject *meaning) {
    Digest digest = seal->digest;
    add_text(&digest, form);
    add_text(&digest, meaning);
    return finished(digest);
}

/* The fields that every `__init__` sets. */
static inline void place(Node *node, PyObject *kind, Py_ssize_t start, Py_ssize_t end, PyObject *name,
                         PyObject *title) {
    node->start = start;
    node->end = end;
    SET(node->kind, kind);
    SET(node->name, name);
    SET(node->title, title);
}

/* Wraps around, where a signed sum would be undefined. */
static inline Py_ssize_t plus(Py_ssize_t offset, Py_ssize_t distance) {
    return (Py_ssize_t)((size_t)offset + (size_t)distance);
}

/* Both are for what `is_a(node, NODE)`. The first changes only `shift`, and the second is `node.moved(distance)`. */
PyObject *shifted_copy(PyObject *node, Py_ssize_t distance);
PyObject *moved(PyObject *node, Py_ssize_t distance);
/* `node.linked`, or -1 on an error. */
int is_linked(PyObject *node);
/* `repr(label)`, or DECLINED. */
PyObject *label_text(PyObject *label);
/* `canonical_number(text)`, or DECLINED. */
PyObject *canonical_number(PyObject *text);

#endif
