/* Stretches of a `str`, for the twins that cut it up. */

#ifndef FIDELITY_STRETCHES_H
#define FIDELITY_STRETCHES_H

#include "nodes.h"

/* The arguments `text, start, end`. False unless the stretch lies within the text. */
static inline bool read_stretch(PyObject *const *arguments, Py_ssize_t *start, Py_ssize_t *end) {
    return is_str(arguments[0]) && read_offset(arguments[1], start) && read_offset(arguments[2], end) && 0 <= *start &&
           *start <= *end && *end <= PyUnicode_GET_LENGTH(arguments[0]);
}

/* Where the character next stands, or else `end`. */
static inline Py_ssize_t next_of(PyObject *text, Py_UCS4 character, Py_ssize_t start, Py_ssize_t end) {
    int width = PyUnicode_KIND(text);
    const char *data = PyUnicode_DATA(text);
    if (width == PyUnicode_1BYTE_KIND && character <= 0xff) {
        const char *found = memchr(data + start, (int)character, (size_t)(end - start));
        return found ? found - data : end;
    }
    while (start < end && PyUnicode_READ(width, data, start) != character) start++;
    return start;
}

static inline bool is_space_at(PyObject *text, Py_ssize_t index) {
    Py_UCS4 character = PyUnicode_READ_CHAR(text, index);
    return Py_UNICODE_ISSPACE(character);
}

static inline Py_ssize_t end_of_ink(PyObject *text, Py_ssize_t start, Py_ssize_t end) {
    while (end > start && is_space_at(text, end - 1)) end--;
    return end;
}

#endif
