/* Reading a `str` of any width. No offset here may be negative. */

#ifndef FIDELITY_CHARS_H
#define FIDELITY_CHARS_H

#include "objects.h"

/* A borrowed string as far as `end`, past which it reads as NULs. */
typedef struct {
    PyObject *string;
    const void *data;
    int width;
    Py_ssize_t end;
} Chars;

static inline Chars chars_of(PyObject *string) {
    return (Chars){string, PyUnicode_DATA(string), PyUnicode_KIND(string), PyUnicode_GET_LENGTH(string)};
}

static inline Chars up_to(Chars chars, Py_ssize_t end) {
    chars.end = end;
    return chars;
}

/* Sets `*at` to `start`. False unless the stretch lies within the string. */
static inline bool read_stretch(Chars *chars, Py_ssize_t *at, PyObject *string, PyObject *start, PyObject *end) {
    if (!is_str(string)) return false;
    *chars = chars_of(string);
    return read_offset(start, at) && read_offset(end, &chars->end) && 0 <= *at && *at <= chars->end &&
           chars->end <= PyUnicode_GET_LENGTH(string);
}

static inline bool read_character(PyObject *string, Py_UCS4 *c) {
    if (!is_str(string) || PyUnicode_GET_LENGTH(string) != 1) return false;
    *c = PyUnicode_READ_CHAR(string, 0);
    return true;
}

static inline Py_UCS4 char_at(const Chars *chars, Py_ssize_t at) {
    return at < chars->end ? PyUnicode_READ(chars->width, chars->data, at) : 0;
}

static inline PyObject *cut(const Chars *chars, Py_ssize_t start, Py_ssize_t end) {
    return PyUnicode_Substring(chars->string, start, end);
}

/* ---- Searches ---- */

/* Gives `end` if there is none. That must lie within the string. */
static inline Py_ssize_t find_char(const Chars *chars, Py_UCS4 c, Py_ssize_t at, Py_ssize_t end) {
    if (chars->width == PyUnicode_1BYTE_KIND && c <= 0xff && at < end) {
        const char *data = chars->data, *found = memchr(data + at, (int)c, (size_t)(end - at));
        return found ? found - data : end;
    }
    while (at < end && PyUnicode_READ(chars->width, chars->data, at) != c) at++;
    return Py_MIN(at, end);
}

static inline bool has_char(const Chars *chars, Py_UCS4 c, Py_ssize_t at, Py_ssize_t end) {
    return find_char(chars, c, at, end) < end;
}

static inline bool contains(PyObject *string, Py_UCS4 c) {
    Chars chars = chars_of(string);
    return has_char(&chars, c, 0, chars.end);
}

static inline bool starts_with(const Chars *chars, Py_ssize_t at, const char *mark) {
    while (*mark && char_at(chars, at++) == (Py_UCS4)*mark) mark++;
    return !*mark;
}

/* Gives `chars->end` if there is none. */
static inline Py_ssize_t find_mark(const Chars *chars, const char *mark, Py_ssize_t at) {
    while ((at = find_char(chars, (Py_UCS4)*mark, at, chars->end)) < chars->end && !starts_with(chars, at, mark)) at++;
    return at;
}

/* Whether the characters from `start` to `end` stand at `at` too. */
static inline bool repeats(const Chars *chars, Py_ssize_t at, Py_ssize_t start, Py_ssize_t end) {
    const char *data = chars->data;
    return end - start <= chars->end - at &&
           memcmp(data + at * chars->width, data + start * chars->width, (size_t)((end - start) * chars->width)) == 0;
}

/* ---- Digits and white space ---- */

static inline bool is_digit(Py_UCS4 c) { return c >= '0' && c <= '9'; }

static inline Py_ssize_t after_digits(const Chars *chars, Py_ssize_t at) {
    while (is_digit(char_at(chars, at))) at++;
    return at;
}

/* What lays a document out. */
static inline bool is_margin(Py_UCS4 c) { return c == ' ' || c == '\n' || c == '\t'; }

static inline Py_ssize_t after_margin(const Chars *chars, Py_ssize_t at) {
    while (is_margin(char_at(chars, at))) at++;
    return at;
}

/* As `str.isspace`, by which the next two strip. */
static inline bool is_space_at(const Chars *chars, Py_ssize_t at) { return Py_UNICODE_ISSPACE(char_at(chars, at)); }

static inline Py_ssize_t start_of_ink(const Chars *chars, Py_ssize_t at) {
    while (is_space_at(chars, at)) at++;
    return at;
}

static inline Py_ssize_t end_of_ink(const Chars *chars, Py_ssize_t start, Py_ssize_t end) {
    while (end > start && is_space_at(chars, end - 1)) end--;
    return end;
}

#endif
