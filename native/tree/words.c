/* Twins for fidelity/tree/words.py, and the counting of words that texts.c needs. */

#include "words.h"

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
    Chars chars = chars_of(text);
    /* Each call is compiled for its own width. */
    if (chars.width == PyUnicode_1BYTE_KIND) return count_in(words, PyUnicode_1BYTE_KIND, chars.data, chars.end);
    return chars.width == PyUnicode_2BYTE_KIND && count_in(words, PyUnicode_2BYTE_KIND, chars.data, chars.end);
}

PyObject *folded(PyObject *text, const Words *words) {
    if (words->is_folded) return Py_NewRef(text);
    /* Only ASCII is left out, so the result needs the width that the text has. */
    PyObject *result = PyUnicode_New(words->count ? words->ink + words->count - 1 : 0, PyUnicode_MAX_CHAR_VALUE(text));
    if (!result) return NULL;
    Chars from = chars_of(text);
    void *to = PyUnicode_DATA(result);
    bool after_blank = false;
    for (Py_ssize_t index = 0, written = 0; index < from.end; index++) {
        Py_UCS4 c = char_at(&from, index);
        bool blank = is_blank(c);
        if (!blank && after_blank && written) PyUnicode_WRITE(from.width, to, written++, ' ');
        if (!blank) PyUnicode_WRITE(from.width, to, written++, c);
        after_blank = blank;
    }
    return result;
}

static PyObject *folded_text(PyObject *const *arguments) {
    Words words;
    return count_words(&words, arguments[0]) ? folded(arguments[0], &words) : DECLINED;
}

static PyObject *words_of(PyObject *const *arguments) {
    PyObject *text = arguments[0];
    Words words;
    /* `str.split` would part words at these two as well. */
    bool splits = is_ascii(text) || (count_words(&words, text) && !contains(text, 0x85) && !contains(text, 0xa0));
    return splits ? PyUnicode_Split(text, NULL, -1) : DECLINED;
}

const TwinSpec words_twins[] = {
    {"folded(text)", folded_text},
    {"words_of(text)", words_of},
    {0},
};
