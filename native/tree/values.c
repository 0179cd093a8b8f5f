/* Twins for fidelity/tree/values.py. */

#include "nodes.h"

static PyObject *form_of(PyObject *value) {
    if (is_exactly(value, VALUE)) return Py_NewRef(names.value);
    if (is_exactly(value, NUMBER)) return Py_NewRef(names.number);
    if (is_exactly(value, POINT)) return Py_NewRef(names.point);
    return PyObject_GetAttr(value, names.form);
}

static PyObject *meaning_of(PyObject *value, PyObject *shown) {
    if (is_exactly(value, VALUE) && is_str(shown)) return Py_NewRef(shown);
    PyObject *meaning = is_exactly(value, NUMBER) ? canonical_number(shown) : DECLINED;
    if (meaning == Py_None) Py_CLEAR(meaning);
    return is_declined(meaning) ? PyObject_CallMethodOneArg(value, names._read, shown) : meaning;
}

static void weigh(Node *node, const Seal *seal, PyObject *form, PyObject *meaning) {
    node->weight = seal->unit;
    node->essential = seal->essential_unit;
    node->digest = leaf_digest(seal, form, meaning);
}

static PyObject *value_seal(PyObject *const *arguments) {
    Leaf *value = (Leaf *)arguments[0];
    if (!is_a(arguments[0], VALUE)) return DECLINED;
    PyObject *form = form_of(arguments[0]);
    if (!form) return NULL;
    Seal seal;
    bool is_usual = is_str(form) && is_str(value->meaning) && begin_seal(&seal, value->node.kind, value->node.name);
    if (is_usual) weigh(&value->node, &seal, form, value->meaning);
    Py_DECREF(form);
    return is_usual ? Py_NewRef(Py_None) : DECLINED;
}

static PyObject *value_init(PyObject *const *arguments) {
    enum { SELF, KIND, SHOWN, START, END, NAME, MEANING, TITLE };
    PyObject *self = arguments[SELF], *meaning = arguments[MEANING];
    Leaf *value = (Leaf *)self;
    Py_ssize_t start, end;
    if (!is_a(self, VALUE) || !read_offset(arguments[START], &start) || !read_offset(arguments[END], &end))
        return DECLINED;
    if (!store(&value->meaning, meaning == Py_None ? meaning_of(self, arguments[SHOWN]) : HELD(meaning))) return NULL;
    SET(value->shown, arguments[SHOWN]);
    place(&value->node, arguments[KIND], start, end, arguments[NAME], arguments[TITLE]);
    return value_seal(arguments);
}

static PyObject *inherited_init(PyObject *const *arguments) {
    enum { SELF, FROM, ORIGIN, WRITTEN };
    Inherited *self = (Inherited *)arguments[SELF];
    Leaf *from = (Leaf *)arguments[FROM];
    if (!is_a(arguments[SELF], INHERITED) || !is_a(arguments[FROM], VALUE) || !is_str(arguments[WRITTEN]) ||
        self->leaf.node.kind)
        return DECLINED;
    if (!store(&self->form, form_of(arguments[FROM]))) return NULL;
    Seal seal;
    if (!is_str(self->form) || !is_str(from->meaning) || !from->shown || !from->node.title ||
        !begin_seal(&seal, from->node.kind, from->node.name))
        return DECLINED;
    if (!PyUnicode_GET_LENGTH(arguments[WRITTEN])) seal.unit = seal.essential_unit = 0.0;
    weigh(&self->leaf.node, &seal, self->form, from->meaning);
    place(&self->leaf.node, from->node.kind, from->node.start, from->node.end, from->node.name, from->node.title);
    SET(self->leaf.shown, from->shown);
    SET(self->leaf.meaning, from->meaning);
    SET(self->origin, arguments[ORIGIN]);
    SET(self->written, arguments[WRITTEN]);
    self->shift = 0;
    Py_RETURN_NONE;
}

PyObject *label_text(PyObject *label) {
    Py_INCREF(label);
    PyObject *text = PyObject_Repr(label);
    Py_DECREF(label);
    if (!is_str(text)) Py_CLEAR(text);
    return text;
}

static PyObject *reference_seal(PyObject *const *arguments) {
    Reference *reference = (Reference *)arguments[0];
    Node *node = &reference->leaf.node;
    Seal seal;
    if (!is_a(arguments[0], REFERENCE) || !reference->target || !begin_seal(&seal, node->kind, node->name))
        return DECLINED;
    PyObject *meaning = label_text(reference->target);
    if (!meaning) return NULL;
    weigh(node, &seal, names.reference, meaning);
    Py_XSETREF(reference->leaf.meaning, meaning);
    Py_RETURN_NONE;
}

static PyObject *reference_init(PyObject *const *arguments) {
    enum { SELF, KIND, SHOWN, START, END, NAME, TARGET, TITLE };
    Reference *reference = (Reference *)arguments[SELF];
    Py_ssize_t start, end;
    if (!is_exactly(arguments[SELF], REFERENCE) || !read_offset(arguments[START], &start) ||
        !read_offset(arguments[END], &end))
        return DECLINED;
    place(&reference->leaf.node, arguments[KIND], start, end, arguments[NAME], arguments[TITLE]);
    SET(reference->leaf.shown, arguments[SHOWN]);
    SET(reference->target, arguments[TARGET]);
    return reference_seal(arguments);
}

const TwinSpec values_twins[] = {
    {"Value.__init__(self, kind, shown, start, end, name, meaning, title)", value_init},
    {"Value._seal(self)", value_seal},
    {"Inherited.__init__(self, value, origin, written)", inherited_init},
    {"Reference.__init__(self, kind, shown, start, end, name, target, title)", reference_init},
    {"Reference._seal(self)", reference_seal},
    {0},
};
