/* The twin for fidelity/syntax/serials.py. */

#include "words.h"

#define LONGEST 18

static PyObject *whole_number(PyObject *const *arguments) {
    if (!is_ascii(arguments[0])) return DECLINED;
    const Py_UCS1 *first = PyUnicode_1BYTE_DATA(arguments[0]), *last = first + PyUnicode_GET_LENGTH(arguments[0]);
    while (first < last && is_blank(*first)) first++;
    while (first < last && is_blank(last[-1])) last--;
    if (first == last || last - first > LONGEST) Py_RETURN_NONE;
    long long number = 0;
    for (; first < last; first++) {
        if (!Py_ISDIGIT(*first)) Py_RETURN_NONE;
        number = 10 * number + (*first - '0');
    }
    return PyLong_FromLongLong(number);
}

const TwinSpec serial_twins[] = {{"whole_number(text)", whole_number}, {0}};
