/* Twins for the attributes in fidelity/syntax/xml/tags.py and names.py, and the patterns that find tags. */

#include "xml.h"

#define REMEMBERED_TAGS 2000

static inline bool starts_name(Py_UCS4 c) { return (c | 0x20) - 'a' < 26 || c == '_' || c == ':' || c > 0xbf; }

Py_ssize_t after_name(const Window *window, Py_ssize_t at) {
    Py_UCS4 c = peek(window, at);
    if (!starts_name(c)) return at;
    while (starts_name(c) || c - '0' < 10 || c == '-' || c == '.' || c > 0xb6) c = peek(window, ++at);
    return at;
}

bool next_attribute(const Window *window, Attribute *attribute) {
    Py_ssize_t name = after_blanks(window, attribute->end), name_end = after_name(window, name);
    if (name == attribute->end || name == name_end) return false;
    Py_ssize_t at = after_blanks(window, name_end);
    if (peek(window, at) != '=') return false;
    Py_UCS4 quote = peek(window, at = after_blanks(window, at + 1));
    if (quote != '"' && quote != '\'') return false;
    Py_ssize_t close = find_char(window, (char)quote, at + 1, window->end);
    if (close == window->end) return false;
    *attribute = (Attribute){name, name_end, at + 1, close + 1};
    return true;
}

bool read_start_tag(const Window *whole, Py_ssize_t start, StartTag *tag) {
    Window window = up_to(*whole, find_char(whole, '<', start + 1, whole->end));
    Py_ssize_t name_end = after_name(&window, start + 1);
    Attribute last = {.end = name_end};
    while (next_attribute(&window, &last)) continue;
    Py_ssize_t at = after_blanks(&window, last.end);
    bool is_empty = peek(&window, at) == '/';
    *tag = (StartTag){start, name_end, at + is_empty + 1, window.end, last.end > name_end, is_empty};
    return name_end > start + 1 && peek(&window, at + is_empty) == '>';
}

Py_ssize_t after_end_tag(const Window *window, Py_ssize_t at, const StartTag *tag) {
    if (!starts_with(window, at, "</") || !repeats(window, at + 2, tag->start + 1, tag->name_end)) return 0;
    at = after_blanks(window, at + 1 + tag->name_end - tag->start);
    return peek(window, at) == '>' ? at + 1 : 0;
}

static bool open_start_tag(Window *window, Py_ssize_t *start, PyObject *text, PyObject *element) {
    return is_instance(element, &element_layout) &&
           open_window(window, start, text, ELEMENT(element, START), ELEMENT(element, INNER_START));
}

/* Whether a sound start tag ends after this attribute. */
static bool is_last(const Window *tag, const Attribute *attribute) {
    Py_ssize_t at = after_blanks(tag, attribute->end);
    return starts_with(tag, at, ">") ? at + 1 == tag->end : starts_with(tag, at, "/>") && at + 2 == tag->end;
}

static PyObject *with_spaces(const Window *tag, Py_ssize_t start, Py_ssize_t end) {
    PyObject *value = cut(tag, start, end);
    for (const char *blank = "\n\t"; value && *blank; blank++)
        if (has_char(tag, *blank, start, end))
            value = CALL(names.replace, value, PyUnicode_FromOrdinal(*blank), PyUnicode_FromOrdinal(' '));
    return value;
}

/* Those of a sound tag that has no reference, declares nothing and repeats no name. */
static PyObject *plain_attributes(const Window *tag, Py_ssize_t start, bool *has_prefix) {
    Attribute each = {.end = after_name(tag, start + 1)};
    PyObject *attributes = has_char(tag, '&', start, tag->end) ? NULL : PyDict_New();
    for (Py_ssize_t count = 1; attributes && next_attribute(tag, &each); count++) {
        PyObject *name = cut(tag, each.name, each.name_end), *value = with_spaces(tag, each.value, each.end - 1);
        *has_prefix |= has_char(tag, ':', each.name, each.name_end);
        if (!name || !value || PyDict_SetItem(attributes, name, value) < 0 || PyDict_GET_SIZE(attributes) < count ||
            starts_with(tag, each.name, "xmlns"))
            Py_CLEAR(attributes);
        Py_XDECREF(name);
        Py_XDECREF(value);
    }
    if (!is_last(tag, &each)) Py_CLEAR(attributes);
    return attributes;
}

static PyObject *attributes_of(PyObject *self, PyObject *element, PyObject *text, PyObject *remembered) {
    Window tag;
    Py_ssize_t start;
    if (!PyDict_CheckExact(remembered) || !open_start_tag(&tag, &start, text, element)) return NULL;
    PyObject *scope = ELEMENT(element, SCOPE);
    if (!is_instance(scope, &scope_layout) || !SLOT(scope, scope_layout, SCOPE_KEY)) return NULL;
    PyObject *key = cut(&tag, start, tag.end);
    if (key) Py_SETREF(key, PyTuple_Pack(2, key, SLOT(scope, scope_layout, SCOPE_KEY)));
    if (!key) return NULL;
    PyObject *attributes = HELD(PyDict_GetItemWithError(remembered, key));
    bool has_prefix = false;
    if (!attributes && !PyErr_Occurred() && (attributes = plain_attributes(&tag, start, &has_prefix))) {
        /* A prefix may be at fault, and then each tag that has it must be read again. */
        if (has_prefix) attributes = CALL(names._expanded, HELD(self), attributes, HELD(element));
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
    Py_XDECREF(text);
    Py_XDECREF(remembered);
    return or_declined(attributes && store(&ELEMENT(element, ATTRIBUTES), attributes) ? Py_NewRef(Py_None) : NULL);
}

/* It takes over the references, which may be NULL. */
static PyObject *tuple_of(PyObject **items, Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    while (count--) {
        if (!items[count]) Py_CLEAR(tuple);
        if (tuple) PyTuple_SET_ITEM(tuple, count, items[count]);
        else Py_XDECREF(items[count]);
    }
    return tuple;
}

static PyObject *located_attributes(PyObject *const *arguments) {
    Window tag;
    Py_ssize_t start, position = 0;
    if (!open_start_tag(&tag, &start, arguments[0], arguments[1])) return DECLINED;
    PyObject *attributes = HELD(ELEMENT(arguments[1], ATTRIBUTES)), *name, *value;
    PyObject *located = attributes && PyDict_CheckExact(attributes) ? PyList_New(0) : NULL;
    Attribute each = {.end = after_name(&tag, start + 1)};
    while (located && PyDict_Next(attributes, &position, &name, &value)) {
        if (!is_str(name) || !next_attribute(&tag, &each) || starts_with(&tag, each.name, "xmlns")) {
            Py_CLEAR(located);
            break;
        }
        PyObject *pair[] = {HELD(name), HELD(value)};
        PyObject *items[] = {
            tuple_of(pair, 2), cut(&tag, each.name, each.name_end), INT(each.name), INT(each.value), INT(each.end),
        };
        if (!append(located, tuple_of(items, COUNT(items)))) Py_CLEAR(located);
    }
    if (!is_last(&tag, &each)) Py_CLEAR(located);
    Py_XDECREF(attributes);
    return or_declined(located);
}

const TwinSpec xml_tag_twins[] = {
    {"Names.read_attributes(self, element)", read_attributes},
    {"located_attributes(text, element)", located_attributes},
    {0},
};
