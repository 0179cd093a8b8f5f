/* The twin for fidelity/syntax/xml/records.py.

   It may decline at any point: it only remembers the nodes that Python, reading the record again, would remember. */

#include "xml.h"

#define REMEMBERED 500 /* = syntax.xml.records._REMEMBERED */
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
    Chars chars;
    PyObject *self, *record;
    Py_ssize_t at, depth, deepest;
} Reader;

/* The offsets of an element. Its attributes lie between `name_end` and `close`, where the start tag's `>` stands. */
typedef struct {
    Py_ssize_t start, name_end, close, text_end, end;
} Place;

/* Both give the node back, or release it. */
static PyObject *remembered(PyObject *node, PyObject *dict, PyObject *key) {
    bool has_room = is_dict(dict) && PyDict_GET_SIZE(dict) < REMEMBERED;
    if (node && has_room && PyDict_SetItem(dict, key, node) < 0) Py_CLEAR(node);
    return node;
}

static PyObject *titled(PyObject *node, PyObject *title) {
    if (node && !(is_a(node, NODE) && store(&((Node *)node)->title, HELD(title)))) Py_CLEAR(node);
    return node;
}

/* `lead` is a `_Lead`, and the value is written from `start` to the quote at `close`. */
static PyObject *attribute_node(const Chars *chars, PyObject *lead, Py_ssize_t start, Py_ssize_t close) {
    if (!is_tuple(lead) || PyTuple_GET_SIZE(lead) != 4 || !is_str(PyTuple_GET_ITEM(lead, 1))) return NULL;
    PyObject *name = PyTuple_GET_ITEM(lead, 1), *values = PyTuple_GET_ITEM(lead, 3), *value = cut(chars, start, close);
    PyObject *node = looked_up(values, value);
    if (node) {
        Py_SETREF(node, is_a(node, NODE) ? moved(node, close + 1 - ((Node *)node)->end) : NULL);
    } else if (!PyErr_Occurred() && !has_char(chars, '&', start, close) && !has_char(chars, '\n', start, close) &&
               !has_char(chars, '\t', start, close)) {
        node = CALL_METHOD(names.node, HELD(PyTuple_GET_ITEM(lead, 2)), HELD(value),
                           INT(start - 1 - PyUnicode_GET_LENGTH(name)), INT(close + 1), HELD(name));
        node = remembered(titled(node, PyTuple_GET_ITEM(lead, 0)), values, value);
    }
    Py_XDECREF(value);
    return node;
}

static bool add_attributes(const Chars *chars, PyObject *tag, const Place *place, PyObject *nodes) {
    Py_ssize_t at = place->name_end;
    for (Py_ssize_t quote; (quote = find_char(chars, '"', at, place->close)) < place->close; at++) {
        PyObject *written = cut(chars, at, quote), *lead = looked_up(TAG(tag, LEADS), written);
        if (!lead && !PyErr_Occurred()) lead = CALL_METHOD(names.lead, HELD(tag), HELD(written));
        Py_XDECREF(written);
        at = find_char(chars, '"', quote + 1, place->close);
        bool done = lead && at < place->close && append(nodes, attribute_node(chars, lead, quote + 1, at));
        if (!succeeded(lead) || !done) return false;
    }
    while (is_margin(char_at(chars, at)) || char_at(chars, at) == '/') at++;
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
    if (!is_tuple(keys)) return false;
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
static PyObject *group_of(const Chars *chars, PyObject *tag, const Place *place, PyObject *content) {
    PyObject *nodes = content && TAG(tag, QUALIFIER) == Py_None ? PyList_New(0) : NULL, *group = NULL;
    if (nodes && add_attributes(chars, tag, place, nodes) &&
        PyList_SetSlice(nodes, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, content) == 0) {
        bool is_implied = TAG(tag, IS_IMPLIED) != Py_False;
        PyObject *kind = is_implied ? CALL_METHOD(names.implied_kind, HELD(tag), HELD(nodes)) : HELD(TAG(tag, KIND));
        group = new_group(kind, HELD(nodes), place->start, place->end, TAG(tag, NAME));
        Py_XDECREF(kind);
    }
    RELEASE(nodes, content);
    if (group && !set_key((Group *)group, tag)) Py_CLEAR(group);
    PyObject *key = group ? ((Group *)group)->key : Py_None;
    if (key == Py_None || TAG(tag, TITLE) != TAG(tag, STEP)) return titled(group, TAG(tag, TITLE));
    if (!is_str(TAG(tag, STEP)) || !store(&((Node *)group)->title, PyUnicode_FromFormat("%U %U", TAG(tag, STEP), key)))
        Py_CLEAR(group);
    return group;
}

static PyObject *childless(const Chars *chars, PyObject *tag, const Place *place) {
    Py_ssize_t inner = place->close + 1, first = after_margin(chars, inner), last = place->text_end;
    while (last > first && is_margin(char_at(chars, last - 1))) last--;
    bool is_bare = first < last && after_margin(chars, place->name_end) == place->close;
    if (TAG(tag, FIELD) == Py_None || (!is_bare && TAG(tag, QUALIFIER) == Py_None)) {
        if (inner == place->text_end) return group_of(chars, tag, place, PyTuple_New(0));
        PyObject *text = cut(chars, inner, place->text_end);
        return group_of(chars, tag, place, CALL_METHOD(names.content, HELD(tag), text, INT(inner)));
    }
    if (has_char(chars, '&', first, last)) return NULL;
    PyObject *name = is_bare ? HELD(TAG(tag, NAME)) : NULL;
    if (!is_bare) {
        PyObject *attributes = cut(chars, place->name_end, place->close);
        if (!(name = looked_up(TAG(tag, QUALIFIED), attributes)) && !PyErr_Occurred())
            name = CALL_METHOD(names.qualify, HELD(tag), HELD(attributes));
        Py_XDECREF(attributes);
    }
    if (!name) return NULL;
    PyObject *node = CALL_METHOD(names.node, HELD(TAG(tag, FIELD)), cut(chars, first, last), INT(place->start),
                                 INT(place->end), name);
    return titled(node, is_bare ? TAG(tag, TITLE) : Py_None);
}

static bool arrange(PyObject *tag, PyObject *nodes) {
    Py_ssize_t count = PyList_GET_SIZE(nodes);
    bool is_plain = count <= FEW;
    for (Py_ssize_t next = 1; is_plain && next < count; next++)
        for (Py_ssize_t index = 0; index < next; index++)
            is_plain &= !has_name(PyList_GET_ITEM(nodes, index), ((Node *)PyList_GET_ITEM(nodes, next))->name);
    if (!is_plain) return succeeded(CALL_METHOD(names.arrange, HELD(tag), HELD(nodes)));
    return TAG(tag, IS_SORTED) == Py_False || sort_by_name(nodes);
}

static PyObject *read_element(Reader *reader, PyObject *tag, int level);

static Py_ssize_t after_tag_name(const Chars *chars, Py_ssize_t at) {
    for (Py_UCS4 c; (c = char_at(chars, at)) > '>' || (c && c != '>' && c != '/' && !is_margin(c));) at++;
    return at;
}

static PyObject *read_child(Reader *reader, PyObject *parent, int level) {
    const Chars *chars = &reader->chars;
    Py_ssize_t start = reader->at;
    if (starts_with(chars, start, "<!--")) {
        if ((reader->at = find_mark(chars, "-->", start + 4) + 3) > chars->end) return NULL;
        PyObject *comment = CALL_METHOD(names._comment, HELD(reader->self), INT(start), INT(reader->at));
        if (comment && !is_a(comment, NODE)) Py_CLEAR(comment);
        return comment;
    }
    if (char_at(chars, start) != '<' || after_name(chars, start + 1) == start + 1) return NULL;
    PyObject *name = cut(chars, start + 1, after_tag_name(chars, start + 1));
    PyObject *tag = looked_up(TAG(parent, BELOW), name);
    if (!tag && !PyErr_Occurred())
        tag = CALL_METHOD(names._tag_in, HELD(reader->self), HELD(reader->record), HELD(parent), HELD(name));
    Py_XDECREF(name);
    if (tag) Py_SETREF(tag, read_element(reader, tag, level));
    return tag;
}

/* It reads the end tag too. */
static PyObject *read_children(Reader *reader, PyObject *tag, int level) {
    const Chars *chars = &reader->chars;
    if (level > DEEPEST || TAG(tag, MAY_NEST) != Py_True) return NULL;
    if (reader->depth + level > reader->deepest) {
        reader->deepest = reader->depth + level;
        if (!succeeded(CALL_METHOD(names._reach, HELD(reader->self), INT(reader->deepest)))) return NULL;
    }
    PyObject *nodes = PyList_New(0);
    while (nodes) {
        reader->at = after_margin(chars, reader->at);
        if (starts_with(chars, reader->at, "</")) break;
        if (!append(nodes, read_child(reader, tag, level))) Py_CLEAR(nodes);
    }
    reader->at = find_char(chars, '>', reader->at, chars->end) + 1;
    if (nodes && !arrange(tag, nodes)) Py_CLEAR(nodes);
    return nodes;
}

static PyObject *read_element(Reader *reader, PyObject *tag, int level) {
    const Chars *chars = &reader->chars;
    Place place = {.start = reader->at, .name_end = after_tag_name(chars, reader->at + 1)};
    place.close = find_char(chars, '>', place.name_end, chars->end);
    if (place.close == chars->end || !is_instance(tag, &record_tag_layout)) return NULL;
    reader->at = place.end = place.text_end = place.close + 1;
    if (char_at(chars, place.close - 1) != '/') {
        place.text_end = find_char(chars, '<', place.end, chars->end);
        if (!starts_with(chars, place.text_end, "</")) {
            PyObject *content = read_children(reader, tag, level + 1);
            place.end = reader->at;
            return group_of(chars, tag, &place, content);
        }
        reader->at = place.end = find_char(chars, '>', place.text_end, chars->end) + 1;
    }
    PyObject *written = cut(chars, place.start, place.end), *node = looked_up(TAG(tag, LEAVES), written);
    if (node) {
        Py_SETREF(node, is_a(node, NODE) ? moved(node, place.start - ((Node *)node)->start) : NULL);
    } else if (!PyErr_Occurred()) {
        node = childless(chars, tag, &place);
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
    bool is_usual = read_offset(deepest, &reader.deepest) && read_offset(depth, &reader.depth) &&
                    read_stretch(&reader.chars, &reader.at, text, ELEMENT(record, START), ELEMENT(record, END));
    PyObject *node = is_usual ? read_element(&reader, arguments[2], 0) : NULL;
    RELEASE(text, deepest);
    return node;
}

const TwinSpec records_twins[] = {{"RecordReader._read(self, record, parent)", read_record}, {0}};
