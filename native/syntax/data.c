/* The twin for fidelity/syntax/data.py. */

#include "data.h"

/* Declines if a name is missing or repeated. */
static PyObject *by_name(PyObject *members) {
    PyObject *fields = PyDict_New();
    for (Py_ssize_t index = 0; fields && index < PyList_GET_SIZE(members); index++) {
        PyObject *member = PyList_GET_ITEM(members, index), *name = is_node(member) ? ((Node *)member)->name : NULL;
        if (!is_str(name) || PyDict_SetItem(fields, name, member) < 0 || PyDict_GET_SIZE(fields) <= index)
            Py_CLEAR(fields);
    }
    return fields;
}

PyObject *object_of(PyObject *members, Py_ssize_t start, Py_ssize_t end, PyObject *name, PyObject *kind) {
    static PyObject *key_of;
    PyObject *fields = defined_in("fidelity.syntax.data", "_key_of", &key_of) ? by_name(members) : NULL;
    if (!fields) return NULL;
    PyObject *key = name == Py_None ? PyObject_CallOneArg(key_of, fields) : Py_NewRef(Py_None);
    PyObject *group = key ? new_group(kind, HELD(members), start, end, name) : NULL;
    if (group) SET(((Group *)group)->key, key);
    RELEASE(key, fields);
    return group;
}

static PyObject *make_object(PyObject *const *arguments) {
    enum { SOURCE, MEMBERS, START, END, NAME, KIND };
    Py_ssize_t start, end;
    if (!is_list(arguments[MEMBERS]) || !read_offset(arguments[START], &start) ||
        !read_offset(arguments[END], &end))
        return DECLINED;
    return object_of(arguments[MEMBERS], start, end, arguments[NAME], arguments[KIND]);
}

const TwinSpec data_twins[] = {{"make_object(source, members, start, end, name, kind)", make_object}, {0}};
