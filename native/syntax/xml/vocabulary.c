/* Twins for fidelity/syntax/xml/vocabulary.py. */

#include "xml.h"

enum { FIELD_SPELL, FIELD_DEFAULT, FIELD_NUMERIC, FIELD_PROSE, FIELD_OPTIONAL, FIELD_OF_ATTRIBUTE, FIELD_OF_TEXT };
Layout field_layout = {
    .name = "Field", .slots = {"spell", "default", "numeric", "prose", "optional", "_of_attribute", "_of_text"},
};
#define FIELD(field, slot) SLOT(field, field_layout, FIELD_##slot)

static const char *after_integer(const char *at) {
    const char *first = at + (*at == '-'), *end = first;
    while (Py_ISDIGIT(*end)) end++;
    return end > first ? end : NULL;
}

static PyTypeObject *class_of_numbers(PyObject *meaning) {
    if (contains(meaning, ' ')) return node_types[POINT];
    const char *first = PyUnicode_DATA(meaning), *at = is_ascii(meaning) ? after_integer(first) : NULL;
    if (at && at[0] == '.' && at[1] != '-') at = after_integer(at + 1);
    if (at && at[0] == 'e') at = after_integer(at + 1);
    return node_types[at == first + PyUnicode_GET_LENGTH(meaning) ? NUMBER : VALUE];
}

static PyObject *form_of(PyObject *const *arguments) {
    return is_str(arguments[0]) ? HELD(class_of_numbers(arguments[0])) : DECLINED;
}

static PyTypeObject *class_of_field(PyObject *field, PyObject *spelled) {
    if (FIELD(field, PROSE) != Py_False) return node_types[TEXT];
    if (FIELD(field, SPELL) == Py_None) return class_of_leaf(spelled);
    return FIELD(field, NUMERIC) != Py_False ? class_of_numbers(spelled) : node_types[VALUE];
}

/* Spelling has no side effects, so it may be done again. */
static PyObject *field_node(PyObject *const *arguments) {
    enum { SELF, WRITTEN, START, END, NAME };
    PyObject *field = arguments[SELF], *text = arguments[WRITTEN], *name = arguments[NAME];
    if (!is_instance(field, &field_layout) || (name != Py_None && !is_str(name))) return DECLINED;
    bool is_spelled = FIELD(field, SPELL) != Py_None, is_prose = FIELD(field, PROSE) != Py_False;
    PyObject *spelled = is_spelled ? CALL(HELD(FIELD(field, SPELL)), HELD(text)) : HELD(text);
    PyTypeObject *class = is_str(spelled) ? class_of_field(field, spelled) : NULL;
    bool is_attribute = name != Py_None && PyUnicode_GET_LENGTH(name) && PyUnicode_READ_CHAR(name, 0) == '@';
    PyObject *kind = !class ? NULL : HELD(is_attribute ? FIELD(field, OF_ATTRIBUTE) : FIELD(field, OF_TEXT));
    if (FIELD(field, DEFAULT) != Py_None || FIELD(field, OPTIONAL) != Py_False)
        kind = CALL_METHOD(names._kind_with_default, HELD(field), kind, HELD(spelled), HELD(name));
    PyObject *parts[] = {kind, text, arguments[START], arguments[END], name, spelled};
    PyObject *node = kind ? PyObject_Vectorcall((PyObject *)class, parts, is_spelled && !is_prose ? 6 : 5, NULL) : NULL;
    RELEASE(kind, spelled);
    return node;
}

const TwinSpec vocabulary_twins[] = {
    {"form_of(meaning)", form_of},
    {"Field.node(self, text, start, end, name)", field_node},
    {0},
};
