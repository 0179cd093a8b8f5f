/* Twins for the leaves in fidelity/syntax/xml/vocabulary.py and builder.py, and for their order in siblings.py. */

#include "xml.h"

enum { FIELD_SPELL, FIELD_DEFAULT, FIELD_NUMERIC, FIELD_PROSE, FIELD_OPTIONAL, FIELD_OF_ATTRIBUTE, FIELD_OF_TEXT };
Layout field_layout = {
    .name = "Field", .slots = {"spell", "default", "numeric", "prose", "optional", "_of_attribute", "_of_text"},
};
#define FIELD(field, slot) SLOT(field, field_layout, FIELD_##slot)

/* The class that `leaf` gives, or NULL. */
static PyTypeObject *class_of_leaf(PyObject *text) {
    if (!is_str(text)) return NULL;
    Window window = {text, PyUnicode_DATA(text), PyUnicode_KIND(text), PyUnicode_GET_LENGTH(text)};
    if (has_char(&window, ' ', 0, window.end)) return node_types[VERBATIM];
    return is_ascii(text) && !has_char(&window, '\n', 0, window.end) ? node_types[VALUE] : NULL;
}

static PyObject *leaf(PyObject *const *arguments) {
    PyTypeObject *class = class_of_leaf(arguments[1]);
    return class ? PyObject_Vectorcall((PyObject *)class, arguments, 5, NULL) : DECLINED;
}

static const char *after_integer(const char *at) {
    const char *first = at + (*at == '-'), *end = first;
    while (Py_ISDIGIT(*end)) end++;
    return end > first ? end : NULL;
}

static PyTypeObject *class_of_numbers(PyObject *meaning) {
    if (PyUnicode_FindChar(meaning, ' ', 0, PyUnicode_GET_LENGTH(meaning), 1) >= 0) return node_types[POINT];
    const char *first = PyUnicode_DATA(meaning), *at = is_ascii(meaning) ? after_integer(first) : NULL;
    if (at && at[0] == '.' && at[1] != '-') at = after_integer(at + 1);
    if (at && at[0] == 'e') at = after_integer(at + 1);
    return node_types[at == first + PyUnicode_GET_LENGTH(meaning) ? NUMBER : VALUE];
}

static PyObject *form_of(PyObject *const *arguments) {
    return is_str(arguments[0]) ? HELD(class_of_numbers(arguments[0])) : DECLINED;
}

/* Spelling has no side effects, so it may be done again. */
static PyObject *field_node(PyObject *const *arguments) {
    enum { SELF, WRITTEN, START, END, NAME };
    PyObject *field = arguments[SELF], *text = arguments[WRITTEN], *name = arguments[NAME];
    if (!is_instance(field, &field_layout) || (name != Py_None && !is_str(name))) return DECLINED;
    bool is_spelled = FIELD(field, SPELL) != Py_None, is_prose = FIELD(field, PROSE) != Py_False;
    PyObject *spelled = is_spelled ? CALL(NULL, HELD(FIELD(field, SPELL)), HELD(text)) : HELD(text);
    PyTypeObject *class = !is_str(spelled)                    ? NULL
                          : is_prose                          ? node_types[TEXT]
                          : !is_spelled                       ? class_of_leaf(text)
                          : FIELD(field, NUMERIC) != Py_False ? class_of_numbers(spelled)
                                                              : node_types[VALUE];
    bool is_attribute = name != Py_None && PyUnicode_GET_LENGTH(name) && PyUnicode_READ_CHAR(name, 0) == '@';
    PyObject *kind = !class ? NULL : HELD(is_attribute ? FIELD(field, OF_ATTRIBUTE) : FIELD(field, OF_TEXT));
    if (FIELD(field, DEFAULT) != Py_None || FIELD(field, OPTIONAL) != Py_False)
        kind = CALL(names._kind_with_default, HELD(field), kind, HELD(spelled), HELD(name));
    PyObject *parts[] = {kind, text, arguments[START], arguments[END], name, spelled};
    PyObject *node = kind ? PyObject_Vectorcall((PyObject *)class, parts, is_spelled && !is_prose ? 6 : 5, NULL) : NULL;
    Py_XDECREF(kind);
    Py_XDECREF(spelled);
    return or_declined(node);
}

static PyObject *name_or_empty(PyObject *node) {
    return ((Node *)node)->name == Py_None ? names.empty : ((Node *)node)->name;
}

/* Insertion keeps namesakes in their order, so Python can take over a list that proves to be far from sorted. */
bool sort_by_name(PyObject *list) {
    PyObject **nodes = PySequence_Fast_ITEMS(list);
    for (Py_ssize_t next = 0, moves = 0; next < PyList_GET_SIZE(list); next++) {
        PyObject *node = nodes[next];
        if (moves > 16 * next || !is_a(node, NODE) || !is_str(name_or_empty(node))) return false;
        Py_ssize_t index = next;
        for (; index && PyUnicode_Compare(name_or_empty(nodes[index - 1]), name_or_empty(node)) > 0; index--, moves++)
            nodes[index] = nodes[index - 1];
        nodes[index] = node;
    }
    return true;
}

static PyObject *sort(PyObject *const *arguments) {
    return PyList_CheckExact(arguments[0]) && sort_by_name(arguments[0]) ? Py_NewRef(Py_None) : DECLINED;
}

const TwinSpec xml_field_twins[] = {
    {"leaf(kind, text, start, end, name)", leaf},
    {"form_of(meaning)", form_of},
    {"Field.node(self, text, start, end, name)", field_node},
    {"sort_by_name(nodes)", sort},
    {0},
};
