/* Twins for fidelity/tree/words.py and decoding.py. */

#include "words.h"

/* Latin and Cyrillic letters, dashes and quotation marks: none of them combines, or is a word alone. */
static inline bool is_simple(Py_UCS4 c) {
    return c < 0x300 || (c >= 0x400 && c <= 0x482) || (c >= 0x2010 && c <= 0x2027);
}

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

bool count_words(Words *words, PyObject *text) {
    if (!is_str(text)) return false;
    const void *data = PyUnicode_DATA(text);
    Py_ssize_t length = PyUnicode_GET_LENGTH(text);
    /* Each call is compiled for its own width. */
    if (PyUnicode_KIND(text) == PyUnicode_1BYTE_KIND) return count_in(words, PyUnicode_1BYTE_KIND, data, length);
    return PyUnicode_KIND(text) == PyUnicode_2BYTE_KIND && count_in(words, PyUnicode_2BYTE_KIND, data, length);
}

PyObject *folded(PyObject *text, const Words *words) {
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

static PyObject *folded_text(PyObject *const *arguments) {
    Words words;
    return count_words(&words, arguments[0]) ? folded(arguments[0], &words) : DECLINED;
}

static PyObject *composed_text(PyObject *const *arguments) {
    PyObject *text = arguments[0];
    if (!is_str(text) || PyUnicode_KIND(text) == PyUnicode_4BYTE_KIND) return DECLINED;
    if (PyUnicode_KIND(text) == PyUnicode_2BYTE_KIND) {
        const Py_UCS2 *characters = PyUnicode_2BYTE_DATA(text);
        for (Py_ssize_t index = PyUnicode_GET_LENGTH(text); index--;)
            if (!is_simple(characters[index])) return DECLINED;
    }
    return Py_NewRef(text);
}

const TwinSpec word_twins[] = {
    {"folded(text)", folded_text},
    {"composed(text)", composed_text},
    {0},
};
