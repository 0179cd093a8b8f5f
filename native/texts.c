/* Twins for fidelity/tree/texts.py, for text that is in NFC at sight and has spaces between its words. */

#include "nodes.h"

static inline bool is_blank(Py_UCS4 c) { return c <= ' ' && (c >= 0x1c || (c >= '\t' && c <= '\r')); }

/* Latin and Cyrillic letters, dashes and quotation marks: none of them combines, or is a word alone. */
static inline bool is_simple(Py_UCS4 c) {
    return c < 0x300 || (c >= 0x400 && c <= 0x482) || (c >= 0x2010 && c <= 0x2027);
}

typedef struct {
    Py_ssize_t count, ink;
    bool is_folded; /* one space between each two words, and no other white space */
} Words;

static inline bool count_in(Words *words, int width, const void *data, Py_ssize_t length) {
    Py_ssize_t count = 0, ink = 0, spaces = 0;
    bool after_blank = true;
    for (Py_ssize_t index = 0; index < length; index++) {
        Py_UCS4 c = PyUnicode_READ(width, data, index);
        if (!is_simple(c)) return false;
        bool blank = is_blank(c);
        count += after_blank & !blank;
        ink += !blank;
        spaces += c == ' ';
        after_blank = blank;
    }
    *words = (Words){count, ink, ink + spaces == length && spaces == (count ? count - 1 : 0)};
    return true;
}

/* False if the text is not simple. */
static bool count_words(Words *words, PyObject *text) {
    if (!is_str(text)) return false;
    const void *data = PyUnicode_DATA(text);
    Py_ssize_t length = PyUnicode_GET_LENGTH(text);
    /* Each call is compiled for its own width. */
    if (PyUnicode_KIND(text) == PyUnicode_1BYTE_KIND) return count_in(words, PyUnicode_1BYTE_KIND, data, length);
    return PyUnicode_KIND(text) == PyUnicode_2BYTE_KIND && count_in(words, PyUnicode_2BYTE_KIND, data, length);
}

static PyObject *folded(PyObject *text, const Words *words) {
    if (words->is_folded) return Py_NewRef(text);
    /* Only ASCII is left out, so the result needs the width that the text has. */
    PyObject *result = PyUnicode_New(words->count ? words->ink + words->count - 1 : 0, PyUnicode_MAX_CHAR_VALUE(text));
    if (!result) return NULL;
    int width = PyUnicode_KIND(text);
    const void *from = PyUnicode_DATA(text);
    void *to = PyUnicode_DATA(result);
    bool after_blank = false;
    for (Py_ssize_t index = 0, written = 0; index < PyUnicode_GET_LENGTH(text); index++) {
        Py_UCS4 c = PyUnicode_READ(width, from, index);
        bool blank = is_blank(c);
        if (!blank && after_blank && written) PyUnicode_WRITE(width, to, written++, ' ');
        if (!blank) PyUnicode_WRITE(width, to, written++, c);
        after_blank = blank;
    }
    return result;
}

static PyObject *text_init(PyObject *const *arguments) {
    enum { SELF, KIND, WRITTEN, START, END, NAME, MARKS, TITLE };
    Text *text = (Text *)arguments[SELF];
    Node *node = &text->leaf.node;
    Py_ssize_t start, end;
    Seal seal;
    Words words;
    if (!is_a(arguments[SELF], TEXT) || !is_sequence(arguments[MARKS]) || PySequence_Fast_GET_SIZE(arguments[MARKS]) ||
        !read_offset(arguments[START], &start) || !read_offset(arguments[END], &end) ||
        !begin_seal(&seal, arguments[KIND], arguments[NAME]) || !count_words(&words, arguments[WRITTEN]))
        return DECLINED;
    PyObject *meaning = folded(arguments[WRITTEN], &words);
    if (!meaning) return NULL;
    node->weight = (double)Py_MAX(words.count, 1) * seal.unit;
    node->essential = 0.0;
    node->digest = leaf_digest(&seal, names.prose, meaning);
    SET(text->leaf.shown, meaning);
    Py_XSETREF(text->leaf.meaning, meaning);
    place(node, arguments[KIND], start, end, arguments[NAME], arguments[TITLE]);
    Py_XSETREF(text->children, PyTuple_New(0));
    Py_XSETREF(text->extents, PyTuple_New(0));
    text->shift = 0;
    text->linked = false;
    Py_RETURN_NONE;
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

const TwinSpec text_twins[] = {
    {"Text.__init__(self, kind, text, start, end, name, marks, title)", text_init},
    {"Verbatim.__init__(self, kind, text, start, end, name, shown, title)", verbatim_init},
    {0},
};
