/* The twin of `RecordReader._read`, of fidelity/syntax/xml/records.py.

   It may decline at any point: it only remembers the nodes that Python, reading the record again, would remember. */

#include "xml.h"

#define REMEMBERED 500
/* A record that nests deeper is left to Python, which bounds the recursion here. */
#define DEEPEST 16
#define FEW 16

enum {
    TAG_NAME, TAG_STEP, TAG_TITLE, TAG_FIELD, TAG_KIND, TAG_KEYS, TAG_MAY_NEST, TAG_IS_SORTED, TAG_IS_IMPLIED,
    TAG_QUALIFIER, TAG_BELOW, TAG_LEADS, TAG_QUALIFIED, TAG_LEAVES,
};
Layout record_tag_layout = {
    .name = "_Tag",
    .slots = {"name", "step", "title", "field", "kind", "keys", "may_nest", "is_sorted", "is_implied", "qualifier",
              "below", "leads", "qualified", "leaves"},
};
#define TAG(tag, slot) SLOT(tag, record_tag_layout, TAG_##slot)

typedef struct {
    Window window;
    PyObject *self, *record;
    Py_ssize_t at, depth, deepest;
} Reader;

/* The offsets of an element. Its attributes lie between `name_end` and `close`, where the start tag's `>` stands. */
typedef struct {
    Py_ssize_t start, name_end, close, text_end, end;
} Place;

static bool is_margin(Py_UCS4 c) { return c == ' ' || c == '\n' || c == '\t'; }

static Py_ssize_t after_margin(const Window *window, Py_ssize_t at) {
    while (is_margin(peek(window, at))) at++;
    return at;
}

static PyObject *looked_up(PyObject *dict, PyObject *key) {
    return key && dict && PyDict_CheckExact(dict) ? HELD(PyDict_GetItemWithError(dict, key)) : NULL;
}

/* Both give the node back, or release it. */
static PyObject *remembered(PyObject *node, PyObject *dict, PyObject *key) {
    bool has_room = dict && PyDict_CheckExact(dict) && PyDict_GET_SIZE(dict) < REMEMBERED;
    if (node && has_room && PyDict_SetItem(dict, key, node) < 0) Py_CLEAR(node);
    return node;
}

static PyObject *titled(PyObject *node, PyObject *title) {
    if (node && !(is_a(node, NODE) && store(&((Node *)node)->title, HELD(title)))) Py_CLEAR(node);
    return node;
}

/* `lead` is a `_Lead`, and the value is written from `start` to the quote at `close`. */
static PyObject *attribute_node(const Window *window, PyObject *lead, Py_ssize_t start, Py_ssize_t close) {
    if (!PyTuple_CheckExact(lead) || PyTuple_GET_SIZE(lead) != 4 || !is_str(PyTuple_GET_ITEM(lead, 1))) return NULL;
    PyObject *name = PyTuple_GET_ITEM(lead, 1), *values = PyTuple_GET_ITEM(lead, 3), *value = cut(window, start, close);
    PyObject *node = looked_up(values, value);
    if (node) {
        Py_SETREF(node, is_a(node, NODE) ? moved(node, close + 1 - ((Node *)node)->end) : NULL);
    } else if (!PyErr_Occurred() && !has_char(window, '&', start, close) && !has_char(window, '\n', start, close) &&
               !has_char(window, '\t', start, close)) {
        node = CALL(names.node, HELD(PyTuple_GET_ITEM(lead, 2)), HELD(value),
                    INT(start - 1 - PyUnicode_GET_LENGTH(name)), INT(close + 1), HELD(name));
        node = remembered(titled(node, PyTuple_GET_ITEM(lead, 0)), values, value);
    }
    Py_XDECREF(value);
    return node;
}

static bool add_attributes(const Window *window, PyObject *tag, const Place *place, PyObject *nodes) {
    Py_ssize_t at = place->name_end;
    for (Py_ssize_t quote; (quote = find_char(window, '"', at, place->close)) < place->close; at++) {
        PyObject *written = cut(window, at, quote), *lead = looked_up(TAG(tag, LEADS), written);
        if (!lead && !PyErr_Occurred()) lead = CALL(names.lead, HELD(tag), HELD(written));
        Py_XDECREF(written);
        at = find_char(window, '"', quote + 1, place->close);
        bool done = lead && at < place->close && append(nodes, attribute_node(window, lead, quote + 1, at));
        if (!succeeded(lead) || !done) return false;
    }
    while (is_margin(peek(window, at)) || peek(window, at) == '/') at++;
    return at == place->close && sort_by_name(nodes);
}

static bool has_name(PyObject *node, PyObject *name) {
    PyObject *own = ((Node *)node)->name;
    return own == name || (is_str(own) && is_str(name) && PyUnicode_GET_LENGTH(own) == PyUnicode_GET_LENGTH(name) &&
                           PyUnicode_Compare(own, name) == 0);
}

/* The text of the first node of each of the tag's `keys`, in turn, until one has any. */
static bool set_key(Group *group, PyObject *tag) {
    PyObject *keys = TAG(tag, KEYS), *nodes = group->children;
    if (!keys || !PyTuple_CheckExact(keys)) return false;
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(keys); index++) {
        PyObject *name = PyTuple_GET_ITEM(keys, index);
        Py_ssize_t found = 0;
        while (found < PyList_GET_SIZE(nodes) && !has_name(PyList_GET_ITEM(nodes, found), name)) found++;
        if (found == PyList_GET_SIZE(nodes)) continue;
        Leaf *leaf = (Leaf *)PyList_GET_ITEM(nodes, found);
        if (class_of((PyObject *)leaf) <= GROUP || !is_str(leaf->shown)) return false;
        if (PyUnicode_GET_LENGTH(leaf->shown)) return store(&group->key, HELD(leaf->shown));
    }
    return true;
}

/* It takes over `content`. */
static PyObject *group_of(const Window *window, PyObject *tag, const Place *place, PyObject *content) {
    PyObject *nodes = content && TAG(tag, QUALIFIER) == Py_None ? PyList_New(0) : NULL, *group = NULL;
    if (nodes && add_attributes(window, tag, place, nodes) &&
        PyList_SetSlice(nodes, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, content) == 0) {
        bool is_implied = TAG(tag, IS_IMPLIED) != Py_False;
        PyObject *kind = is_implied ? CALL(names.implied_kind, HELD(tag), HELD(nodes)) : HELD(TAG(tag, KIND));
        group = CALL(NULL, HELD(node_types[GROUP]), kind, HELD(nodes), INT(place->start), INT(place->end),
                     HELD(TAG(tag, NAME)));
    }
    Py_XDECREF(nodes);
    Py_XDECREF(content);
    if (group && !set_key((Group *)group, tag)) Py_CLEAR(group);
    PyObject *key = group ? ((Group *)group)->key : Py_None;
    if (key == Py_None || TAG(tag, TITLE) != TAG(tag, STEP)) return titled(group, TAG(tag, TITLE));
    if (!is_str(TAG(tag, STEP)) || !store(&((Node *)group)->title, PyUnicode_FromFormat("%U %U", TAG(tag, STEP), key)))
        Py_CLEAR(group);
    return group;
}

static PyObject *childless(const Window *window, PyObject *tag, const Place *place) {
    Py_ssize_t inner = place->close + 1, first = after_margin(window, inner), last = place->text_end;
    while (last > first && is_margin(peek(window, last - 1))) last--;
    bool is_bare = first < last && after_margin(window, place->name_end) == place->close;
    if (TAG(tag, FIELD) == Py_None || (!is_bare && TAG(tag, QUALIFIER) == Py_None))
        return group_of(window, tag, place,
                        inner == place->text_end
                            ? PyTuple_New(0)
                            : CALL(names.content, HELD(tag), cut(window, inner, place->text_end), INT(inner)));
    if (has_char(window, '&', first, last)) return NULL;
    PyObject *name = is_bare ? HELD(TAG(tag, NAME)) : NULL;
    if (!is_bare) {
        PyObject *attributes = cut(window, place->name_end, place->close);
        if (!(name = looked_up(TAG(tag, QUALIFIED), attributes)) && !PyErr_Occurred())
            name = CALL(names.qualify, HELD(tag), HELD(attributes));
        Py_XDECREF(attributes);
    }
    if (!name) return NULL;
    PyObject *node = CALL(names.node, HELD(TAG(tag, FIELD)), cut(window, first, last), INT(place->start),
                          INT(place->end), name);
    return titled(node, is_bare ? TAG(tag, TITLE) : Py_None);
}

static bool arrange(PyObject *tag, PyObject *nodes) {
    Py_ssize_t count = PyList_GET_SIZE(nodes);
    bool is_plain = count <= FEW;
    for (Py_ssize_t next = 1; is_plain && next < count; next++)
        for (Py_ssize_t index = 0; index < next; index++)
            is_plain &= !has_name(PyList_GET_ITEM(nodes, index), ((Node *)PyList_GET_ITEM(nodes, next))->name);
    if (!is_plain) return succeeded(CALL(names.arrange, HELD(tag), HELD(nodes)));
    return TAG(tag, IS_SORTED) == Py_False || sort_by_name(nodes);
}

static PyObject *read_element(Reader *reader, PyObject *tag, int level);

static Py_ssize_t after_tag_name(const Window *window, Py_ssize_t at) {
    for (Py_UCS4 c; (c = peek(window, at)) > '>' || (c && c != '>' && c != '/' && !is_margin(c));) at++;
    return at;
}

static PyObject *read_child(Reader *reader, PyObject *parent, int level) {
    const Window *window = &reader->window;
    Py_ssize_t start = reader->at;
    if (starts_with(window, start, "<!--")) {
        if ((reader->at = find_mark(window, "-->", start + 4) + 3) > window->end) return NULL;
        PyObject *comment = CALL(names._comment, HELD(reader->self), INT(start), INT(reader->at));
        if (comment && !is_a(comment, NODE)) Py_CLEAR(comment);
        return comment;
    }
    if (peek(window, start) != '<' || after_name(window, start + 1) == start + 1) return NULL;
    PyObject *name = cut(window, start + 1, after_tag_name(window, start + 1));
    PyObject *tag = looked_up(TAG(parent, BELOW), name);
    if (!tag && !PyErr_Occurred())
        tag = CALL(names._tag_in, HELD(reader->self), HELD(reader->record), HELD(parent), HELD(name));
    Py_XDECREF(name);
    if (tag) Py_SETREF(tag, read_element(reader, tag, level));
    return tag;
}

/* It reads the end tag too. */
static PyObject *read_children(Reader *reader, PyObject *tag, int level) {
    const Window *window = &reader->window;
    if (level > DEEPEST || TAG(tag, MAY_NEST) != Py_True) return NULL;
    if (reader->depth + level > reader->deepest &&
        !succeeded(CALL(names._reach, HELD(reader->self), INT(reader->deepest = reader->depth + level))))
        return NULL;
    PyObject *nodes = PyList_New(0);
    while (nodes && !starts_with(window, reader->at = after_margin(window, reader->at), "</"))
        if (!append(nodes, read_child(reader, tag, level))) Py_CLEAR(nodes);
    reader->at = find_char(window, '>', reader->at, window->end) + 1;
    if (nodes && !arrange(tag, nodes)) Py_CLEAR(nodes);
    return nodes;
}

static PyObject *read_element(Reader *reader, PyObject *tag, int level) {
    const Window *window = &reader->window;
    Place place = {.start = reader->at, .name_end = after_tag_name(window, reader->at + 1)};
    place.close = find_char(window, '>', place.name_end, window->end);
    if (place.close == window->end || !is_instance(tag, &record_tag_layout)) return NULL;
    reader->at = place.end = place.text_end = place.close + 1;
    if (peek(window, place.close - 1) != '/') {
        place.text_end = find_char(window, '<', place.end, window->end);
        if (!starts_with(window, place.text_end, "</")) {
            PyObject *content = read_children(reader, tag, level + 1);
            place.end = reader->at;
            return group_of(window, tag, &place, content);
        }
        reader->at = place.end = find_char(window, '>', place.text_end, window->end) + 1;
    }
    PyObject *written = cut(window, place.start, place.end), *node = looked_up(TAG(tag, LEAVES), written);
    if (node) {
        Py_SETREF(node, is_a(node, NODE) ? moved(node, place.start - ((Node *)node)->start) : NULL);
    } else if (!PyErr_Occurred()) {
        node = childless(window, tag, &place);
        if (level) node = remembered(node, TAG(tag, LEAVES), written);
    }
    Py_XDECREF(written);
    return node;
}

static PyObject *read_record(PyObject *const *arguments) {
    PyObject *self = arguments[0], *record = arguments[1];
    if (!is_instance(record, &folded_layout)) return DECLINED;
    Reader reader = {.self = self, .record = record};
    PyObject *text = PyObject_GetAttr(self, names._text);
    PyObject *deepest = text ? PyObject_GetAttr(self, names._deepest) : NULL;
    PyObject *depth = SLOT(record, folded_layout, FOLDED_DEPTH);
    bool is_usual = deepest && depth && read_offset(deepest, &reader.deepest) && read_offset(depth, &reader.depth) &&
                    open_window(&reader.window, &reader.at, text, ELEMENT(record, START), ELEMENT(record, END));
    PyObject *node = is_usual ? read_element(&reader, arguments[2], 0) : NULL;
    Py_XDECREF(text);
    Py_XDECREF(deepest);
    return or_declined(node);
}

const TwinSpec xml_record_twins[] = {{"RecordReader._read(self, record, parent)", read_record}, {0}};
