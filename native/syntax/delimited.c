/* The twin for the simple records of fidelity/syntax/delimited.py. */

#include "../native.h"

/* The fields from `at` to the line's end. It declines unless the quotes only enclose whole fields. */
static PyObject *fields_of(const Chars *line, Py_UCS4 separator, Py_ssize_t at) {
    PyObject *fields = PyList_New(0);
    for (; fields && at <= line->end; at++) {
        bool is_quoted = char_at(line, at) == '"';
        Py_UCS4 closer = is_quoted ? '"' : separator;
        Py_ssize_t first = at + is_quoted, last = first;
        while (last < line->end && char_at(line, last) != closer && char_at(line, last) != '"') last++;
        at = last + is_quoted;
        bool is_whole = at == line->end || (at < line->end && char_at(line, at) == separator);
        if (!is_whole || !append(fields, cut(line, first, last))) Py_CLEAR(fields);
    }
    return fields;
}

static PyObject *add_simple_records(PyObject *const *arguments) {
    enum { RECORDS, TEXT, SEPARATOR, START };
    Py_ssize_t start, end;
    Py_UCS4 separator;
    if (!is_list(arguments[RECORDS]) || !is_str(arguments[TEXT]) || !read_offset(arguments[START], &start) ||
        start < 0 || !read_character(arguments[SEPARATOR], &separator) || separator == '"' || separator == '\n')
        return DECLINED;
    Chars text = chars_of(arguments[TEXT]);
    for (; (end = find_char(&text, '\n', start, text.end)) < text.end; start = end + 1) {
        if (start == end) continue;
        Chars line = up_to(text, end);
        PyObject *fields = fields_of(&line, separator, start);
        if (is_declined(fields)) break;
        if (!append(arguments[RECORDS], TUPLE(INT(start), INT(end), fields))) return NULL;
        if (PyList_GET_SIZE(arguments[RECORDS]) % 4096 == 0 && PyErr_CheckSignals() < 0) return NULL;
    }
    return INT(start);
}

const TwinSpec delimited_twins[] = {{"_add_simple_records(records, text, separator, start)", add_simple_records}, {0}};
