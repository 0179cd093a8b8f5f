/* Twins for fidelity/tree/texts.py. */

#include "nodes.h"
#include "words.h"

/* Each mark costs a pass over the text. */
#define MOST_MARKS 16

typedef struct {
    Py_ssize_t start, end; /* counting the characters of words only */
    Node *node;
} Mark;

static bool read_ink(PyObject *text, PyObject *number, Py_ssize_t *ink) {
    Py_ssize_t offset;
    if (!read_offset(number, &offset) || offset < 0 || offset > PyUnicode_GET_LENGTH(text)) return false;
    Chars chars = chars_of(text);
    for (*ink = 0; offset--;) *ink += !is_blank(char_at(&chars, offset));
    return true;
}

static bool is_after(const Mark *mark, const Mark *other) {
    return mark->start != other->start ? mark->start > other->start : mark->end > other->end;
}

/* Puts them in order. False too if two cover the same words, so that the names of their kinds decide. */
static bool read_marks(Mark *marks, PyObject *given, PyObject *text) {
    for (Py_ssize_t count = 0; count < PySequence_Fast_GET_SIZE(given); count++) {
        PyObject *parts = PySequence_Fast_GET_ITEM(given, count);
        Mark mark;
        if (!PyTuple_Check(parts) || PyTuple_GET_SIZE(parts) != 3 || !is_a(PyTuple_GET_ITEM(parts, 2), NODE) ||
            !read_ink(text, PyTuple_GET_ITEM(parts, 0), &mark.start) ||
            !read_ink(text, PyTuple_GET_ITEM(parts, 1), &mark.end))
            return false;
        mark.node = (Node *)PyTuple_GET_ITEM(parts, 2);
        Mark *to = marks + count;
        for (; to > marks && is_after(to - 1, &mark); to--) *to = to[-1];
        if (to > marks && to[-1].start == mark.start && to[-1].end == mark.end && mark.start < mark.end) return false;
        *to = mark;
    }
    return true;
}

/* Adds the marks to a text that is sealed without them. */
static int lay_over(Text *text, const Mark *marks, Py_ssize_t count) {
    PyObject *children = PyList_New(count), *extents = PyList_New(count);
    int status = children && extents ? 0 : -1;
    Digest digest = new_digest();
    add_int(&digest, text->leaf.node.digest);
    for (Py_ssize_t index = 0; !status && index < count; index++) {
        PyObject *extent = TUPLE(INT(marks[index].start), INT(marks[index].end));
        PyList_SET_ITEM(children, index, Py_NewRef(marks[index].node));
        PyList_SET_ITEM(extents, index, extent);
        if (extent) add_hash(&digest, PyObject_Hash(extent));
        else status = -1;
    }
    double weight = 0.0;
    for (Py_ssize_t index = 0; !status && index < count; index++) {
        weight += marks[index].node->weight;
        add_int(&digest, marks[index].node->digest);
        int linked = is_linked((PyObject *)marks[index].node);
        if (linked < 0) status = -1;
        text->linked |= linked > 0;
    }
    if (!status) {
        text->leaf.node.weight += weight;
        text->leaf.node.digest = finished(digest);
        SET(text->children, children);
        SET(text->extents, extents);
    }
    RELEASE(children, extents);
    return status;
}

static PyObject *text_init(PyObject *const *arguments) {
    enum { SELF, KIND, WRITTEN, START, END, NAME, MARKS, TITLE };
    Text *text = (Text *)arguments[SELF];
    Node *node = &text->leaf.node;
    Py_ssize_t start, end;
    Seal seal;
    Words words;
    Mark marks[MOST_MARKS];
    if (!is_a(arguments[SELF], TEXT) || !is_sequence(arguments[MARKS])) return DECLINED;
    Py_ssize_t count = PySequence_Fast_GET_SIZE(arguments[MARKS]);
    if (count > MOST_MARKS || !read_offset(arguments[START], &start) || !read_offset(arguments[END], &end) ||
        !begin_seal(&seal, arguments[KIND], arguments[NAME]) || !count_words(&words, arguments[WRITTEN]) ||
        !read_marks(marks, arguments[MARKS], arguments[WRITTEN]))
        return DECLINED;
    PyObject *meaning = folded(arguments[WRITTEN], &words);
    if (!meaning) return NULL;
    for (Py_ssize_t index = 0; index < count; index++) Py_INCREF(marks[index].node);
    node->weight = (double)Py_MAX(words.count, !count) * seal.unit;
    node->essential = 0.0;
    node->digest = leaf_digest(&seal, names.prose, meaning);
    SET(text->leaf.shown, meaning);
    Py_XSETREF(text->leaf.meaning, meaning);
    place(node, arguments[KIND], start, end, arguments[NAME], arguments[TITLE]);
    Py_XSETREF(text->children, PyTuple_New(0));
    Py_XSETREF(text->extents, PyTuple_New(0));
    text->shift = 0;
    text->linked = false;
    int status = count ? lay_over(text, marks, count) : 0;
    for (Py_ssize_t index = 0; index < count; index++) Py_DECREF(marks[index].node);
    return status < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *verbatim_init(PyObject *const *arguments) {
    enum { SELF, KIND, WRITTEN, START, END, NAME, SHOWN, TITLE };
    Leaf *verbatim = (Leaf *)arguments[SELF];
    Node *node = &verbatim->node;
    Py_ssize_t start, end;
    Seal seal;
    Words words;
    if (!is_a(arguments[SELF], VERBATIM) || !read_offset(arguments[START], &start) ||
        !read_offset(arguments[END], &end) || !begin_seal(&seal, arguments[KIND], arguments[NAME]) ||
        !count_words(&words, arguments[WRITTEN]))
        return DECLINED;
    node->weight = (double)Py_MAX(words.count, 1) * seal.unit;
    node->essential = (double)Py_MAX(words.count, 1) * seal.essential_unit;
    node->digest = leaf_digest(&seal, names.verbatim, arguments[WRITTEN]);
    place(node, arguments[KIND], start, end, arguments[NAME], arguments[TITLE]);
    SET(verbatim->meaning, arguments[WRITTEN]);
    SET(verbatim->shown, arguments[arguments[SHOWN] == Py_None ? WRITTEN : SHOWN]);
    Py_RETURN_NONE;
}

const TwinSpec texts_twins[] = {
    {"Text.__init__(self, kind, text, start, end, name, marks, title)", text_init},
    {"Verbatim.__init__(self, kind, text, start, end, name, shown, title)", verbatim_init},
    {0},
};
