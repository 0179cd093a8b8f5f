/* Words, in a text that is simple: it is in NFC at sight, and has spaces between its words. */

#ifndef FIDELITY_WORDS_H
#define FIDELITY_WORDS_H

#include "../native.h"

/* Latin and Cyrillic letters, dashes and quotation marks: none of them combines, or is a word alone. */
static inline bool is_simple(Py_UCS4 c) {
    return c < 0x300 || (c >= 0x400 && c <= 0x482) || (c >= 0x2010 && c <= 0x2027);
}

/* The white space of ASCII, as `str.split` has it. */
static inline bool is_blank(Py_UCS4 c) { return c <= ' ' && (c >= 0x1c || (c >= '\t' && c <= '\r')); }

typedef struct {
    Py_ssize_t count, ink;
    bool is_folded; /* one space between each two words, and no other white space */
} Words;

/* False if the text is not simple. */
bool count_words(Words *words, PyObject *text);
PyObject *folded(PyObject *text, const Words *words);

#endif
