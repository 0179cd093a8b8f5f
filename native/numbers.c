/* The twin for fidelity/tree/numbers.py, for numbers that are short and have no exponent. */

#include "nodes.h"

#define LONGEST 50

static const char *after_digits(const char *at) {
    while (Py_ISDIGIT(*at)) at++;
    return at;
}

PyObject *canonical_number(PyObject *text) {
    if (!is_str(text)) return DECLINED;
    if (!PyUnicode_IS_ASCII(text)) Py_RETURN_NONE;
    /* A string's characters end with a NUL, at which each of these steps stops. */
    const char *first = PyUnicode_DATA(text), *last = first + PyUnicode_GET_LENGTH(text);
    const char *whole = first + (*first == '-' || *first == '+'), *point = after_digits(whole);
    const char *fraction = point + (*point == '.'), *end = after_digits(fraction);
    if (whole == point && fraction == end) Py_RETURN_NONE;
    if (end != last) return *end == 'e' || *end == 'E' ? DECLINED : Py_NewRef(Py_None);
    if (last - first > LONGEST) return DECLINED;

    while (whole < point && *whole == '0') whole++;
    while (end > fraction && end[-1] == '0') end--;
    char spelling[LONGEST + 1], *to = spelling;
    if (*first == '-' && (whole < point || fraction < end)) *to++ = '-';
    if (whole == point) *to++ = '0';
    while (whole < point) *to++ = *whole++;
    if (fraction < end) *to++ = '.';
    while (fraction < end) *to++ = *fraction++;
    Py_ssize_t length = to - spelling;
    if (length == last - first && memcmp(spelling, first, (size_t)length) == 0) return Py_NewRef(text);
    return PyUnicode_FromKindAndData(PyUnicode_1BYTE_KIND, spelling, length);
}

static PyObject *run(PyObject *const *arguments) { return canonical_number(arguments[0]); }

const TwinSpec number_twins[] = {{"canonical_number(text)", run}, {0}};
