/* The twin for fidelity/syntax/xml/names.py. */

#include "xml.h"

#define REMEMBERED_TAGS 2000 /* = syntax.xml.names.REMEMBERED_TAGS */

static PyObject *with_spaces(const Chars *tag, Py_ssize_t start, Py_ssize_t end) {
    PyObject *value = cut(tag, start, end);
    for (const char *blank = "\n\t"; value && *blank; blank++)
        if (has_char(tag, *blank, start, end))
            value = CALL_METHOD(names.replace, value, PyUnicode_FromOrdinal(*blank), PyUnicode_FromOrdinal(' '));
    return value;
}

/* Those of a sound tag that has no reference, declares nothing and repeats no name. */
static PyObject *plain_attributes(const Chars *tag, Py_ssize_t start, bool *has_prefix) {
    Attribute each = {.end = after_name(tag, start + 1)};
    PyObject *attributes = has_char(tag, '&', start, tag->end) ? NULL : PyDict_New();
    for (Py_ssize_t count = 1; attributes && next_attribute(tag, &each); count++) {
        PyObject *name = cut(tag, each.name, each.name_end);
        PyObject *value = name ? with_spaces(tag, each.value, each.end - 1) : NULL;
        *has_prefix |= has_char(tag, ':', each.name, each.name_end);
        if (!value || PyDict_SetItem(attributes, name, value) < 0 || PyDict_GET_SIZE(attributes) < count ||
            starts_with(tag, each.name, "xmlns"))
            Py_CLEAR(attributes);
        RELEASE(name, value);
    }
    if (!is_last(tag, &each)) Py_CLEAR(attributes);
    return attributes;
}

static PyObject *attributes_of(PyObject *self, PyObject *element, PyObject *text, PyObject *remembered) {
    Chars tag;
    Py_ssize_t start;
    if (!is_dict(remembered) || !open_start_tag(&tag, &start, text, element)) return NULL;
    PyObject *scope = ELEMENT(element, SCOPE);
    if (!is_instance(scope, &scope_layout)) return NULL;
    PyObject *key = TUPLE(cut(&tag, start, tag.end), HELD(SLOT(scope, scope_layout, SCOPE_KEY)));
    if (!key) return NULL;
    PyObject *attributes = looked_up(remembered, key);
    bool has_prefix = false;
    if (!attributes && !PyErr_Occurred() && (attributes = plain_attributes(&tag, start, &has_prefix))) {
        /* A prefix may be at fault, and then each tag that has it must be read again. */
        if (has_prefix) attributes = CALL_METHOD(names._expanded, HELD(self), attributes, HELD(element));
        else if (PyDict_GET_SIZE(remembered) < REMEMBERED_TAGS && PyDict_SetItem(remembered, key, attributes) < 0)
            Py_CLEAR(attributes);
    }
    Py_DECREF(key);
    return attributes;
}

static PyObject *read_attributes(PyObject *const *arguments) {
    PyObject *self = arguments[0], *element = arguments[1], *text = PyObject_GetAttr(self, names._text);
    PyObject *remembered = text ? PyObject_GetAttr(self, names._attributes) : NULL;
    PyObject *attributes = remembered ? attributes_of(self, element, text, remembered) : NULL;
    RELEASE(text, remembered);
    if (!attributes) return NULL;
    Py_XSETREF(ELEMENT(element, ATTRIBUTES), attributes);
    Py_RETURN_NONE;
}

const TwinSpec names_twins[] = {{"Names.read_attributes(self, element)", read_attributes}, {0}};
