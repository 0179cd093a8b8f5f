/* The twin for the simple records of fidelity/syntax/delimited.py. */

#include "native.h"

/* The fields of the line from `at` to `end`; DECLINED unless its quotes only enclose whole fields. */
static PyObject *fields_of(PyObject *string, Py_UCS4 separator, Py_ssize_t at, Py_ssize_t end) {
    Chars line = chars_of(string);
    line.length = end;
    PyObject *fields = PyList_New(0);
    for (; fields && at <= end; at++) {
        bool is_quoted = char_at(line, at) == '"';
        Py_UCS4 closer = is_quoted ? '"' : separator;
        Py_ssize_t first = at += is_quoted;
        for (Py_UCS4 c; at < end && (c = char_at(line, at)) != closer && c != '"';) at++;
        Py_ssize_t last = at;
        at += is_quoted;
        if (at > end || (at < end && char_at(line, at) != separator)) {
            Py_DECREF(fields);
            return DECLINED;
        }
        PyObject *field = PyUnicode_Substring(string, first, last);
        if (!field || PyList_Append(fields, field) < 0) Py_CLEAR(fields);
        Py_XDECREF(field);
    }
    return fields;
}

static PyObject *add_simple_records(PyObject *const *arguments) {
    enum { RECORDS, TEXT, SEPARATOR, START };
    PyObject *text = arguments[TEXT];
    Py_ssize_t start, end;
    if (!PyList_CheckExact(arguments[RECORDS]) || !is_str(text) || !is_str(arguments[SEPARATOR]) ||
        PyUnicode_GET_LENGTH(arguments[SEPARATOR]) != 1 || !read_offset(arguments[START], &start) || start < 0)
        return DECLINED;
    Py_UCS4 separator = PyUnicode_READ_CHAR(arguments[SEPARATOR], 0);
    if (separator == '"' || separator == '\n') return DECLINED;
    for (; (end = PyUnicode_FindChar(text, '\n', start, PyUnicode_GET_LENGTH(text), 1)) >= 0; start = end + 1) {
        if (start == end) continue;
        PyObject *fields = fields_of(text, separator, start, end);
        if (fields == DECLINED) break;
        PyObject *record = fields ? Py_BuildValue("nnN", start, end, fields) : NULL;
        int status = record ? PyList_Append(arguments[RECORDS], record) : -1;
        Py_XDECREF(record);
        if (status < 0) return NULL;
    }
    return PyLong_FromSsize_t(start);
}

const TwinSpec delimited_twins[] = {{"_add_simple_records(records, text, separator, start)", add_simple_records}, {0}};
