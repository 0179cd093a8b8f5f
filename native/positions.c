/* The twin for fidelity/syntax/geojson/shapes.py, for positions whose numbers are short and in their one spelling. */

#include "native.h"

#define SHORT_DECIMAL 15
#define MOST_AXES 4

/* Passes the next character that is not blank, and gives it. */
static Py_UCS4 take(Chars text, Py_ssize_t *at) {
    Py_UCS4 c;
    do c = char_at(text, (*at)++);
    while (c == ' ' || c == '\n' || c == '\t');
    return c;
}

/* That of the position which comes next, or DECLINED. */
static PyObject *meaning_at(Chars text, Py_ssize_t *at) {
    char meaning[MOST_AXES * (SHORT_DECIMAL + 1)], *to = meaning;
    if (take(text, at) != '[') return DECLINED;
    for (int axes = 1; axes <= MOST_AXES; axes++) {
        bool is_whole = true;
        Py_UCS4 c = take(text, at);
        char *first = to;
        for (; to - first < SHORT_DECIMAL && c >= '-' && c <= '9' && c != '/'; c = char_at(text, (*at)++)) {
            *to++ = (char)c;
            is_whole &= c >= '0';
        }
        if (to == first || (to[-1] == '0' && !is_whole)) break;
        (*at)--;
        if ((c = take(text, at)) == ']' && axes > 1) return PyUnicode_FromStringAndSize(meaning, to - meaning);
        if (c != ',') break;
        *to++ = ' ';
    }
    return DECLINED;
}

static PyObject *meanings_of(PyObject *const *arguments) {
    if (!is_str(arguments[0])) return DECLINED;
    Chars text = chars_of(arguments[0]);
    PyObject *meanings = PyList_New(0), *meaning = NULL;
    for (Py_ssize_t at = 0; meanings && (meaning = meaning_at(text, &at)) != DECLINED;) {
        if (!meaning || PyList_Append(meanings, meaning) < 0) Py_CLEAR(meanings);
        Py_XDECREF(meaning);
        if (take(text, &at) == ',') continue;
        if (at > text.length) return meanings;
        break;
    }
    if (!meanings) return NULL;
    Py_DECREF(meanings);
    return DECLINED;
}

const TwinSpec position_twins[] = {{"_meanings(positions)", meanings_of}, {0}};
