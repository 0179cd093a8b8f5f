/* The twin for fidelity/syntax/geojson/shapes.py, for positions whose numbers are short and in their one spelling. */

#include "../../native.h"

#define SHORT_DECIMAL 15 /* = syntax.coordinates.SHORT_DECIMAL */
#define MOST_AXES 4

/* Passes the next character that is not blank, and gives it. */
static Py_UCS4 take(const Chars *text, Py_ssize_t *at) {
    *at = after_margin(text, *at);
    return char_at(text, (*at)++);
}

/* That of the position which comes next, or DECLINED. */
static PyObject *meaning_at(const Chars *text, Py_ssize_t *at) {
    char meaning[MOST_AXES * (SHORT_DECIMAL + 1)], *to = meaning;
    if (take(text, at) != '[') return DECLINED;
    for (int axes = 1; axes <= MOST_AXES; axes++) {
        bool is_whole = true;
        char *first = to;
        for (*at = after_margin(text, *at); to - first < SHORT_DECIMAL; ++*at) {
            Py_UCS4 c = char_at(text, *at);
            if (!is_digit(c) && c != '-' && c != '.') break;
            *to++ = (char)c;
            is_whole &= is_digit(c);
        }
        if (to == first || (to[-1] == '0' && !is_whole)) break;
        Py_UCS4 next = take(text, at);
        if (next == ']' && axes > 1) return PyUnicode_FromStringAndSize(meaning, to - meaning);
        if (next != ',') break;
        *to++ = ' ';
    }
    return DECLINED;
}

static PyObject *meanings_of(PyObject *const *arguments) {
    if (!is_str(arguments[0])) return DECLINED;
    Chars text = chars_of(arguments[0]);
    PyObject *meanings = PyList_New(0);
    for (Py_ssize_t at = 0; meanings && append(meanings, meaning_at(&text, &at));) {
        if (take(&text, &at) == ',') continue;
        if (at > text.end) return meanings;
        break;
    }
    Py_XDECREF(meanings);
    return NULL;
}

const TwinSpec shapes_twins[] = {{"_meanings(positions)", meanings_of}, {0}};
