/* The twin of `SoundReader.fill`, of fidelity/syntax/xml/sound.py. */

#include "xml.h"

#define MOST_FOLDED 500

Layout element_layout = {
    .name = "Element",
    .slots = {"tag", "name", "start", "inner_start", "inner_end", "end", "text", "tail", "scope", "namespace",
              "attributes", "children"},
};
Layout folded_layout = {.name = "Folded", .slots = {"depth", "reader"}};
Layout scope_layout = {.name = "Scope", .slots = {"default", "key"}};

typedef struct {
    Window window;
    PyObject *self, *text, *entities, *tag_names, *plain, *no_attributes;
} Reader;

static bool begin_reading(Reader *reader, PyObject *self) {
    *reader = (Reader){.self = self};
    return element_layout.type && (reader->text = PyObject_GetAttr(self, names._text)) &&
           (reader->entities = PyObject_GetAttr(self, names._entities)) &&
           (reader->plain = PyObject_GetAttr(self, names._plain_content)) &&
           (reader->no_attributes = PyObject_GetAttr((PyObject *)element_layout.type, names._NO_ATTRIBUTES)) &&
           (reader->tag_names = PyObject_GetAttr(self, names._tag_names)) && PyDict_CheckExact(reader->tag_names);
}

static PyObject *end_reading(Reader *reader, PyObject *result) {
    PyObject *held[] = {reader->text, reader->entities, reader->plain, reader->no_attributes, reader->tag_names};
    for (Py_ssize_t index = 0; index < COUNT(held); index++) Py_XDECREF(held[index]);
    return or_declined(result);
}

static PyObject *resolved(const Reader *reader, Py_ssize_t start, Py_ssize_t end) {
    PyObject *text = cut(&reader->window, start, end);
    if (!has_char(&reader->window, '&', start, end)) return text;
    return CALL(names.in_text, HELD(reader->entities), text, INT(start));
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
    const Window *window = &reader->window;
    if (reader->plain == Py_None || after_end_tag(window, tag->next, tag)) return tag->next;
    PyObject *match = CALL(NULL, HELD(reader->plain), HELD(window->text), INT(tag->end), INT(window->end));
    if (match == Py_None && succeeded(match)) return tag->next;
    PyObject *found = CALL(names.end, match);
    Py_ssize_t end = -1;
    if (found && read_offset(found, &end) && (end < tag->end || !after_end_tag(window, end, tag))) end = tag->next;
    Py_XDECREF(found);
    return end;
}

/* The text and CDATA up to the next other markup, to which `*at` moves on. */
static PyObject *characters(const Reader *reader, Py_ssize_t *at) {
    const Window *window = &reader->window;
    Py_ssize_t start = *at;
    PyObject *first = resolved(reader, start, *at = find_char(window, '<', start, window->end));
    if (!first || !starts_with(window, *at, "<![")) return first;
    PyObject *parts = PyList_New(0);
    bool done = parts && append(parts, HELD(first));
    while (done && starts_with(window, *at, "<![CDATA[")) {
        Py_ssize_t close = find_mark(window, "]]>", *at + 9);
        done = close < window->end && append(parts, cut(window, *at + 9, close)) &&
               append(parts, resolved(reader, close + 3, *at = find_char(window, '<', close, window->end)));
    }
    Py_SETREF(first, done ? PyUnicode_Join(names.empty, parts) : NULL);
    Py_XDECREF(parts);
    return first;
}

static bool is_among(const Window *window, const StartTag *tag, PyObject *local_names) {
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(local_names); index++) {
        PyObject *name = PyTuple_GET_ITEM(local_names, index);
        Py_ssize_t at = tag->name_end - PyUnicode_GET_LENGTH(name);
        if (at > tag->start && (at == tag->start + 1 || peek(window, at - 1) == ':') &&
            starts_with(window, at, PyUnicode_DATA(name)))
            return true;
    }
    return false;
}

/* Where the content of a record ends, or 0 if it must stay open. */
static Py_ssize_t folded_end(const Window *window, const StartTag *tag) {
    Py_ssize_t at = tag->next, length = tag->name_end - tag->start - 1;
    for (int count = 0; count < MOST_FOLDED && at < window->end; count++) {
        Py_UCS4 second = peek(window, at + 1);
        Py_ssize_t name = at + 1 + (second == '/');
        Py_UCS4 after = peek(window, name + length);
        if (second == '!') at = find_mark(window, peek(window, at + 2) == '-' ? "-->" : "]]>", at + 4);
        else if (second == '?') break;
        else if ((after <= ' ' || after == '/' || after == '>') && repeats(window, name, tag->start + 1, tag->name_end))
            break;
        at = find_char(window, '<', at + 1, window->end);
    }
    return after_end_tag(window, at, tag) ? at : 0;
}

static bool read_names(const Reader *reader, const StartTag *tag, PyObject *element) {
    if (tag->has_attributes) {
        if (!succeeded(CALL(names.read_attributes, PyObject_GetAttr(reader->self, names._names), HELD(element))) ||
            !is_instance(ELEMENT(element, SCOPE), &scope_layout) ||
            !store(&ELEMENT(element, NAMESPACE), HELD(SLOT(ELEMENT(element, SCOPE), scope_layout, SCOPE_DEFAULT))))
            return false;
    }
    if (!has_char(&reader->window, ':', tag->start, tag->name_end)) return true;
    PyObject *pair = CALL(names.resolved, PyObject_GetAttr(reader->self, names._names), HELD(ELEMENT(element, TAG)),
                          HELD(element));
    bool is_pair = pair && PyTuple_CheckExact(pair) && PyTuple_GET_SIZE(pair) == 2;
    if (is_pair) SET(ELEMENT(element, NAMESPACE), PyTuple_GET_ITEM(pair, 0));
    if (is_pair) SET(ELEMENT(element, NAME), PyTuple_GET_ITEM(pair, 1));
    return succeeded(pair) && is_pair;
}

/* With its tail if it is whole, and else with its text and no end. */
static PyObject *sound_element(const Reader *reader, Py_ssize_t *at, PyObject *scope, Py_ssize_t depth,
                               PyObject *folded) {
    const Window *window = &reader->window;
    StartTag tag;
    if (!read_start_tag(window, *at, &tag)) return NULL;
    bool folds = is_among(window, &tag, folded);
    Py_ssize_t inner_end = tag.is_empty ? tag.end : folds ? folded_end(window, &tag) : 0;
    if (!inner_end && (inner_end = plain_end(reader, &tag)) < 0) return NULL;
    Py_ssize_t end = tag.is_empty ? tag.end : after_end_tag(window, inner_end, &tag);
    PyObject *element = new_element(reader, folds && end ? &folded_layout : &element_layout, tag.start, tag.end,
                                    cut(window, tag.start + 1, tag.name_end), scope);
    if (!element) return NULL;
    *at = end ? end : tag.end;
    bool done = !end    ? true
                : folds ? store(&SLOT(element, folded_layout, FOLDED_READER), HELD(reader->self)) &&
                              store(&SLOT(element, folded_layout, FOLDED_DEPTH), INT(depth))
                        : store(&ELEMENT(element, TEXT), resolved(reader, tag.end, inner_end));
    if (!done || (end && !set_ends(element, inner_end, end)) ||
        !store(end ? &ELEMENT(element, TAIL) : &ELEMENT(element, TEXT), characters(reader, at)) ||
        !read_names(reader, &tag, element))
        Py_CLEAR(element);
    return element;
}

static PyObject *other_element(const Reader *reader, Py_ssize_t *at, PyObject *scope) {
    const Window *window = &reader->window;
    Py_ssize_t start = *at, close = start;
    if (starts_with(window, start, "<?")) close = find_mark(window, "?>", start + 2) + 1;
    else if (starts_with(window, start, "<!--")) close = find_mark(window, "-->", start + 4) + 2;
    else
        for (Py_UCS4 c; (c = peek(window, close)) && c != '>'; close++)
            if (c == '"' || c == '\'') close = find_char(window, (char)c, close + 1, window->end);
    if (close >= window->end) return NULL;
    *at = close + 1;
    PyObject *tail = characters(reader, at);
    return CALL(names._other, HELD(reader->self), INT(start), INT(close + 1), tail, HELD(scope));
}

static bool adopt(PyObject *parent, PyObject *child) {
    PyObject **children = &ELEMENT(parent, CHILDREN);
    return ((*children && PyList_CheckExact(*children)) || store(children, PyList_New(0))) &&
           PyList_Append(*children, child) == 0;
}

/* `stack` holds the open elements, of which the first is at `depth`. */
static bool read_content(const Reader *reader, Py_ssize_t at, PyObject *stack, Py_ssize_t depth, PyObject *folded) {
    const Window *window = &reader->window;
    Py_ssize_t deepest = 0;
    PyObject *top = PyList_GET_ITEM(stack, 0), *known = PyObject_GetAttr(reader->self, names._deepest);
    if (known) read_offset(known, &deepest);
    bool done = succeeded(known) && store(&ELEMENT(top, CHILDREN), PyTuple_New(0)) &&
                store(&ELEMENT(top, TEXT), characters(reader, &at));
    while (done && at < window->end) {
        Py_ssize_t open = PyList_GET_SIZE(stack), start = at;
        PyObject *parent = PyList_GET_ITEM(stack, open - 1);
        Py_UCS4 second = peek(window, at + 1);
        if (second == '/') {
            at = find_char(window, '>', at, window->end) + 1;
            done = open > 1 && at <= window->end && set_ends(parent, start, at) &&
                   store(&ELEMENT(parent, TAIL), characters(reader, &at)) &&
                   PyList_SetSlice(stack, open - 1, open, NULL) == 0;
            continue;
        }
        if (depth + open > deepest && !succeeded(CALL(names._reach, HELD(reader->self), INT(deepest = depth + open))))
            return false;
        PyObject *scope = HELD(ELEMENT(parent, SCOPE));
        PyObject *child = second == '!' || second == '?' ? other_element(reader, &at, scope)
                                                         : sound_element(reader, &at, scope, depth + open, folded);
        done = is_instance(child, &element_layout) && adopt(parent, child) &&
               (ELEMENT(child, END) || PyList_Append(stack, child) == 0);
        Py_XDECREF(child);
        Py_XDECREF(scope);
    }
    return done && PyList_GET_SIZE(stack) == 1;
}

/* It may decline at any point, since Python then fills the same element anew. */
static PyObject *fill(PyObject *const *arguments) {
    enum { SELF, PARENT, DEPTH, FOLDED };
    PyObject *parent = arguments[PARENT], *folded = arguments[FOLDED], *stack = NULL;
    Py_ssize_t at, depth;
    if (!is_instance(parent, &element_layout) || !read_offset(arguments[DEPTH], &depth) || !PyTuple_CheckExact(folded))
        return DECLINED;
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(folded); index++)
        if (!is_ascii(PyTuple_GET_ITEM(folded, index))) return DECLINED;
    Reader reader;
    bool done = begin_reading(&reader, arguments[SELF]) &&
                open_window(&reader.window, &at, reader.text, ELEMENT(parent, INNER_START),
                            ELEMENT(parent, INNER_END)) &&
                (stack = PyList_New(0)) && PyList_Append(stack, parent) == 0 &&
                read_content(&reader, at, stack, depth, folded);
    Py_XDECREF(stack);
    return end_reading(&reader, done ? Py_NewRef(Py_None) : NULL);
}

const TwinSpec xml_element_twins[] = {
    {"SoundReader.fill(self, parent, depth, folded)", fill},
    {0},
};
