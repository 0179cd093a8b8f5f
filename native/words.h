/* Words, in a text that is simple: it is in NFC at sight, and has spaces between its words. */

#ifndef FIDELITY_WORDS_H
#define FIDELITY_WORDS_H

#include "native.h"

static inline bool is_blank(Py_UCS4 c) { return c <= ' ' && (c >= 0x1c || (c >= '\t' && c <= '\r')); }

typedef struct {
    Py_ssize_t count, ink;
    bool is_folded; /* one space between each two words, and no other white space */
} Words;

/* False if the text is not simple. */
bool count_words(Words *words, PyObject *text);
PyObject *folded(PyObject *text, const Words *words);

#endif
