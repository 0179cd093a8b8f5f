/* The twin for fidelity/syntax/xml/sound.py. */

#include "xml.h"

/* A record with more tags stays open, as in `_markup`. */
#define MOST_FOLDED 500

Layout element_layout = {
    .name = "Element",
    .slots = {"tag", "name", "start", "inner_start", "inner_end", "end", "text", "tail", "scope", "namespace",
              "attributes", "children"},
};
Layout folded_layout = {.name = "Folded", .slots = {"depth", "reader"}};
Layout scope_layout = {.name = "Scope", .slots = {"default", "key"}};

typedef struct {
    Chars chars;
    PyObject *self, *text, *entities, *namespaces, *tag_names, *plain, *no_attributes;
} Reader;

static bool begin_reading(Reader *reader, PyObject *self) {
    *reader = (Reader){.self = self};
    return element_layout.type && (reader->text = PyObject_GetAttr(self, names._text)) &&
           (reader->entities = PyObject_GetAttr(self, names._entities)) &&
           (reader->namespaces = PyObject_GetAttr(self, names._names)) &&
           (reader->plain = PyObject_GetAttr(self, names._plain_content)) &&
           (reader->no_attributes = PyObject_GetAttr((PyObject *)element_layout.type, names._NO_ATTRIBUTES)) &&
           (reader->tag_names = PyObject_GetAttr(self, names._tag_names)) && is_dict(reader->tag_names);
}

static PyObject *resolved(const Reader *reader, Py_ssize_t start, Py_ssize_t end) {
    PyObject *text = cut(&reader->chars, start, end);
    if (!has_char(&reader->chars, '&', start, end)) return text;
    return CALL_METHOD(names.in_text, HELD(reader->entities), text, INT(start));
}

/* It has no text, and no end yet. */
static PyObject *new_element(const Reader *reader, const Layout *class, Py_ssize_t start, Py_ssize_t inner_start,
                             PyObject *written, PyObject *scope) {
    PyObject *tag = written ? HELD(PyDict_SetDefault(reader->tag_names, written, written)) : NULL;
    Py_XDECREF(written);
    bool is_usual = tag && class->type && is_instance(scope, &scope_layout);
    PyObject *element = is_usual ? PyType_GenericAlloc(class->type, 0) : NULL;
    if (element) {
        ELEMENT(element, TAG) = HELD(tag);
        ELEMENT(element, NAME) = HELD(tag);
        ELEMENT(element, TEXT) = HELD(names.empty);
        ELEMENT(element, TAIL) = HELD(names.empty);
        ELEMENT(element, SCOPE) = HELD(scope);
        ELEMENT(element, NAMESPACE) = HELD(SLOT(scope, scope_layout, SCOPE_DEFAULT));
        ELEMENT(element, ATTRIBUTES) = HELD(reader->no_attributes);
        if (!store(&ELEMENT(element, CHILDREN), PyTuple_New(0)) || !store(&ELEMENT(element, START), INT(start)) ||
            !store(&ELEMENT(element, INNER_START), INT(inner_start)))
            Py_CLEAR(element);
    }
    Py_XDECREF(tag);
    return element;
}

static bool set_ends(PyObject *element, Py_ssize_t inner_end, Py_ssize_t end) {
    return store(&ELEMENT(element, INNER_END), INT(inner_end)) && store(&ELEMENT(element, END), INT(end));
}

/* Where its content ends if that fits `plain`, and else its first text. -1 on an error. */
static Py_ssize_t plain_end(const Reader *reader, const StartTag *tag) {
    const Chars *chars = &reader->chars;
    if (reader->plain == Py_None || after_end_tag(chars, tag->next, tag)) return tag->next;
    PyObject *match = CALL(HELD(reader->plain), HELD(chars->string), INT(tag->end), INT(chars->end));
    if (match == Py_None) {
        Py_DECREF(match);
        return tag->next;
    }
    PyObject *found = CALL_METHOD(names.end, match);
    Py_ssize_t end = -1;
    if (read_offset(found, &end) && (end < tag->end || !after_end_tag(chars, end, tag))) end = tag->next;
    Py_XDECREF(found);
    return end;
}

/* Sets `*end` to where the next markup starts. */
static PyObject *text_from(const Reader *reader, Py_ssize_t start, Py_ssize_t *end) {
    *end = find_char(&reader->chars, '<', start, reader->chars.end);
    return resolved(reader, start, *end);
}

/* The text and CDATA up to the next other markup, to which `*at` moves on. */
static PyObject *characters(const Reader *reader, Py_ssize_t *at) {
    const Chars *chars = &reader->chars;
    PyObject *first = text_from(reader, *at, at);
    if (!first || !starts_with(chars, *at, "<![")) return first;
    PyObject *parts = PyList_New(0);
    bool done = parts && append(parts, HELD(first));
    while (done && starts_with(chars, *at, "<![CDATA[")) {
        Py_ssize_t close = find_mark(chars, "]]>", *at + 9);
        done = close < chars->end && append(parts, cut(chars, *at + 9, close)) &&
               append(parts, text_from(reader, close + 3, at));
    }
    Py_SETREF(first, done ? PyUnicode_Join(names.empty, parts) : NULL);
    Py_XDECREF(parts);
    return first;
}

static bool is_among(const Chars *chars, const StartTag *tag, PyObject *local_names) {
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(local_names); index++) {
        PyObject *name = PyTuple_GET_ITEM(local_names, index);
        Py_ssize_t at = tag->name_end - PyUnicode_GET_LENGTH(name);
        if (at > tag->start && (at == tag->start + 1 || char_at(chars, at - 1) == ':') &&
            starts_with(chars, at, PyUnicode_DATA(name)))
            return true;
    }
    return false;
}

/* Where the content of a record ends, or 0 if it must stay open. */
static Py_ssize_t folded_end(const Chars *chars, const StartTag *tag) {
    Py_ssize_t at = tag->next, length = tag->name_end - tag->start - 1;
    for (int count = 0; count < MOST_FOLDED && at < chars->end; count++) {
        Py_UCS4 second = char_at(chars, at + 1);
        Py_ssize_t name = at + 1 + (second == '/');
        Py_UCS4 after = char_at(chars, name + length);
        if (second == '!') at = find_mark(chars, char_at(chars, at + 2) == '-' ? "-->" : "]]>", at + 4);
        else if (second == '?') break;
        else if ((after <= ' ' || after == '/' || after == '>') && repeats(chars, name, tag->start + 1, tag->name_end))
            break;
        at = find_char(chars, '<', at + 1, chars->end);
    }
    return after_end_tag(chars, at, tag) ? at : 0;
}

static bool read_names(const Reader *reader, const StartTag *tag, PyObject *element) {
    if (tag->has_attributes) {
        if (!succeeded(CALL_METHOD(names.read_attributes, HELD(reader->namespaces), HELD(element)))) return false;
        PyObject *scope = ELEMENT(element, SCOPE);
        if (!is_instance(scope, &scope_layout) ||
            !store(&ELEMENT(element, NAMESPACE), HELD(SLOT(scope, scope_layout, SCOPE_DEFAULT))))
            return false;
    }
    if (!has_char(&reader->chars, ':', tag->start, tag->name_end)) return true;
    PyObject *pair = CALL_METHOD(names.resolved, HELD(reader->namespaces), HELD(ELEMENT(element, TAG)), HELD(element));
    bool done = is_pair(pair) && store(&ELEMENT(element, NAMESPACE), HELD(PyTuple_GET_ITEM(pair, 0))) &&
                store(&ELEMENT(element, NAME), HELD(PyTuple_GET_ITEM(pair, 1)));
    Py_XDECREF(pair);
    return done;
}

static bool fold(PyObject *element, PyObject *reader, Py_ssize_t depth) {
    SET(SLOT(element, folded_layout, FOLDED_READER), reader);
    return store(&SLOT(element, folded_layout, FOLDED_DEPTH), INT(depth));
}

/* With its tail if it is whole, and else with its text and no end. */
static PyObject *sound_element(const Reader *reader, Py_ssize_t *at, PyObject *scope, Py_ssize_t depth,
                               PyObject *folded) {
    const Chars *chars = &reader->chars;
    StartTag tag;
    if (!read_start_tag(chars, *at, &tag)) return NULL;
    bool folds = is_among(chars, &tag, folded);
    Py_ssize_t inner_end = tag.is_empty ? tag.end : folds ? folded_end(chars, &tag) : 0;
    if (!inner_end && (inner_end = plain_end(reader, &tag)) < 0) return NULL;
    Py_ssize_t end = tag.is_empty ? tag.end : after_end_tag(chars, inner_end, &tag);
    PyObject *element = new_element(reader, folds && end ? &folded_layout : &element_layout, tag.start, tag.end,
                                    cut(chars, tag.start + 1, tag.name_end), scope);
    if (!element) return NULL;
    *at = end ? end : tag.end;
    bool done = !end || (set_ends(element, inner_end, end) &&
                         (folds ? fold(element, reader->self, depth)
                                : store(&ELEMENT(element, TEXT), resolved(reader, tag.end, inner_end))));
    PyObject **next_text = end ? &ELEMENT(element, TAIL) : &ELEMENT(element, TEXT);
    if (!done || !store(next_text, characters(reader, at)) || !read_names(reader, &tag, element)) Py_CLEAR(element);
    return element;
}

/* Where the `>` of an instruction, a comment or a doctype stands. */
static Py_ssize_t closer_of_other(const Chars *chars, Py_ssize_t at) {
    if (starts_with(chars, at, "<?")) return find_mark(chars, "?>", at + 2) + 1;
    if (starts_with(chars, at, "<!--")) return find_mark(chars, "-->", at + 4) + 2;
    for (Py_UCS4 c; (c = char_at(chars, at)) && c != '>'; at++)
        if (c == '"' || c == '\'') at = find_char(chars, c, at + 1, chars->end);
    return at;
}

static PyObject *other_element(const Reader *reader, Py_ssize_t *at, PyObject *scope) {
    const Chars *chars = &reader->chars;
    Py_ssize_t start = *at, close = closer_of_other(chars, start);
    if (close >= chars->end) return NULL;
    *at = close + 1;
    PyObject *tail = characters(reader, at);
    return CALL_METHOD(names._other, HELD(reader->self), INT(start), INT(close + 1), tail, HELD(scope));
}

static bool adopt(PyObject *parent, PyObject *child) {
    PyObject **children = &ELEMENT(parent, CHILDREN);
    return (is_list(*children) || store(children, PyList_New(0))) && PyList_Append(*children, child) == 0;
}

/* `stack` holds the open elements, of which the first is at `depth`. */
static bool read_content(const Reader *reader, Py_ssize_t at, PyObject *stack, Py_ssize_t depth, PyObject *folded) {
    const Chars *chars = &reader->chars;
    Py_ssize_t deepest = 0;
    PyObject *top = PyList_GET_ITEM(stack, 0), *known = PyObject_GetAttr(reader->self, names._deepest);
    bool done = read_offset(known, &deepest) && store(&ELEMENT(top, CHILDREN), PyTuple_New(0)) &&
                store(&ELEMENT(top, TEXT), characters(reader, &at));
    Py_XDECREF(known);
    while (done && at < chars->end) {
        Py_ssize_t open = PyList_GET_SIZE(stack), start = at;
        PyObject *parent = PyList_GET_ITEM(stack, open - 1);
        Py_UCS4 second = char_at(chars, at + 1);
        if (second == '/') {
            at = find_char(chars, '>', at, chars->end) + 1;
            done = open > 1 && at <= chars->end && set_ends(parent, start, at) &&
                   store(&ELEMENT(parent, TAIL), characters(reader, &at)) &&
                   PyList_SetSlice(stack, open - 1, open, NULL) == 0;
            continue;
        }
        if (depth + open > deepest) {
            deepest = depth + open;
            if (!succeeded(CALL_METHOD(names._reach, HELD(reader->self), INT(deepest)))) return false;
        }
        PyObject *scope = HELD(ELEMENT(parent, SCOPE));
        PyObject *child = second == '!' || second == '?' ? other_element(reader, &at, scope)
                                                         : sound_element(reader, &at, scope, depth + open, folded);
        done = is_instance(child, &element_layout) && adopt(parent, child) &&
               (ELEMENT(child, END) || PyList_Append(stack, child) == 0);
        RELEASE(child, scope);
    }
    return done && PyList_GET_SIZE(stack) == 1;
}

/* It may decline at any point, since Python then fills the same element anew. */
static PyObject *fill(PyObject *const *arguments) {
    enum { SELF, PARENT, DEPTH, FOLDED };
    PyObject *parent = arguments[PARENT], *folded = arguments[FOLDED], *stack = NULL;
    Py_ssize_t at, depth;
    if (!is_instance(parent, &element_layout) || !read_offset(arguments[DEPTH], &depth) || !is_tuple(folded))
        return DECLINED;
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(folded); index++)
        if (!is_ascii(PyTuple_GET_ITEM(folded, index))) return DECLINED;
    Reader reader;
    bool done = begin_reading(&reader, arguments[SELF]) &&
                read_stretch(&reader.chars, &at, reader.text, ELEMENT(parent, INNER_START),
                             ELEMENT(parent, INNER_END)) &&
                (stack = PyList_New(0)) && PyList_Append(stack, parent) == 0 &&
                read_content(&reader, at, stack, depth, folded);
    RELEASE(stack, reader.text, reader.entities, reader.namespaces, reader.tag_names, reader.plain,
            reader.no_attributes);
    return done ? Py_NewRef(Py_None) : NULL;
}

const TwinSpec sound_twins[] = {{"SoundReader.fill(self, parent, depth, folded)", fill}, {0}};
