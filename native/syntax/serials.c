/* The twin for fidelity/syntax/serials.py. */

#include "../native.h"

#define LONGEST 18 /* = syntax.serials._LONGEST */

static PyObject *whole_number(PyObject *const *arguments) {
    if (!is_str(arguments[0])) return DECLINED;
    Chars text = chars_of(arguments[0]);
    Py_ssize_t start = start_of_ink(&text, 0), end = end_of_ink(&text, start, text.end);
    if (start == end || end - start > LONGEST || after_digits(&text, start) != end) Py_RETURN_NONE;
    long long number = 0;
    for (; start < end; start++) number = 10 * number + (char_at(&text, start) - '0');
    return PyLong_FromLongLong(number);
}

const TwinSpec serials_twins[] = {{"whole_number(text)", whole_number}, {0}};
