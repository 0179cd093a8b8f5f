/* The twin for fidelity/tree/source.py. */

#include "nodes.h"

enum { SELF, START, END, READ, CONTEXT };

static PyObject *key_of(PyObject *const *arguments, Py_ssize_t start, Py_ssize_t end) {
    PyObject *text = PyObject_GetAttr(arguments[SELF], names.text);
    if (!text) return NULL;
    Py_SETREF(text, is_str(text) ? PyUnicode_Substring(text, start, end) : PySequence_GetSlice(text, start, end));
    if (text && arguments[CONTEXT] != Py_None) Py_SETREF(text, PyTuple_Pack(2, text, arguments[CONTEXT]));
    return text;
}

/* The node that the source holds under this key in one of its dicts. NULL, with no error, if there is none. */
static PyObject *known_in(PyObject *source, PyObject *name, PyObject *key) {
    PyObject *records = PyObject_GetAttr(source, name);
    if (!records) return NULL;
    bool is_empty = PyDict_Check(records) && !PyDict_GET_SIZE(records); /* which spares hashing the key */
    PyObject *known = is_empty ? NULL : HELD(PyDict_GetItemWithError(records, key));
    Py_DECREF(records);
    if (known && !is_a(known, NODE)) Py_CLEAR(known);
    return known;
}

static Py_ssize_t problem_count(PyObject *source) {
    PyObject *problems = PyObject_GetAttr(source, names._problems);
    if (!problems) return -1;
    Py_ssize_t count = PyObject_Size(problems);
    Py_DECREF(problems);
    return count;
}

static int remember(PyObject *source, PyObject *key, PyObject *node) {
    PyObject *records = PyObject_GetAttr(source, names._records);
    if (!records) return -1;
    int status = PyObject_SetItem(records, key, node);
    Py_DECREF(records);
    return status;
}

static PyObject *read_anew(PyObject *const *arguments, Py_ssize_t start, PyObject *key) {
    Py_ssize_t before = problem_count(arguments[SELF]);
    /* It counts as the frame of Python's would, so that both refuse the same depth. */
    if (before < 0 || Py_EnterRecursiveCall(" while reading a record")) return NULL;
    PyObject *range[] = {NULL, arguments[START], arguments[END]};
    PyObject *node = PyObject_Vectorcall(arguments[READ], range + 1, 2 | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL);
    Py_LeaveRecursiveCall();
    if (!node) return NULL;
    if (!is_a(node, NODE)) {
        PyErr_Format(PyExc_AttributeError, "'%s' object has no attribute 'start'", Py_TYPE(node)->tp_name);
        Py_CLEAR(node);
    } else if (((Node *)node)->start == start) {
        Py_ssize_t after = problem_count(arguments[SELF]);
        if (after < 0 || (after == before && remember(arguments[SELF], key, node) < 0)) Py_CLEAR(node);
    }
    return node;
}

static PyObject *source_record(PyObject *const *arguments) {
    Py_ssize_t start, end;
    if (!read_offset(arguments[START], &start) || !read_offset(arguments[END], &end) || start < 0 || end < 0)
        return DECLINED;
    PyObject *key = key_of(arguments, start, end);
    if (!key) return NULL;
    PyObject *node = known_in(arguments[SELF], names._seed_records, key);
    if (!node && !PyErr_Occurred()) node = known_in(arguments[SELF], names._records, key);
    if (node) Py_SETREF(node, moved(node, start - ((Node *)node)->start));
    else if (!PyErr_Occurred()) node = read_anew(arguments, start, key);
    Py_DECREF(key);
    return node;
}

const TwinSpec source_twins[] = {{"Source.record(self, start, end, read, context)", source_record}, {0}};
