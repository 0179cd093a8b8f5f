/* The twin for fidelity/tree/numbers.py, for numbers that are short and have no exponent. */

#include "nodes.h"

#define LONGEST_PLAIN 60 /* = tree.numbers._LONGEST_PLAIN */

PyObject *canonical_number(PyObject *text) {
    if (!is_str(text)) return DECLINED;
    if (!PyUnicode_IS_ASCII(text)) Py_RETURN_NONE;
    Chars chars = chars_of(text);
    /* A string's characters end with a NUL, at which each of these steps stops. */
    const char *first = chars.data, *last = first + chars.end;
    const char *whole = first + (*first == '-' || *first == '+'), *point = first + after_digits(&chars, whole - first);
    const char *fraction = point + (*point == '.'), *end = first + after_digits(&chars, fraction - first);
    if (whole == point && fraction == end) Py_RETURN_NONE;
    if (end != last) return *end == 'e' || *end == 'E' ? DECLINED : Py_NewRef(Py_None);
    if (last - first >= LONGEST_PLAIN) return DECLINED;

    while (whole < point && *whole == '0') whole++;
    while (end > fraction && end[-1] == '0') end--;
    char spelling[LONGEST_PLAIN], *to = spelling;
    if (*first == '-' && (whole < point || fraction < end)) *to++ = '-';
    if (whole == point) *to++ = '0';
    while (whole < point) *to++ = *whole++;
    if (fraction < end) *to++ = '.';
    while (fraction < end) *to++ = *fraction++;
    Py_ssize_t length = to - spelling;
    if (length == last - first && memcmp(spelling, first, (size_t)length) == 0) return Py_NewRef(text);
    return PyUnicode_FromKindAndData(PyUnicode_1BYTE_KIND, spelling, length);
}

static PyObject *canonical(PyObject *const *arguments) { return canonical_number(arguments[0]); }

const TwinSpec numbers_twins[] = {{"canonical_number(text)", canonical}, {0}};
