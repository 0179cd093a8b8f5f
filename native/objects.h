/* Python's objects: checking them, building them and calling them. */

#ifndef FIDELITY_OBJECTS_H
#define FIDELITY_OBJECTS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((Py_ssize_t)(sizeof(array) / sizeof *(array)))

/* ---- Checks, all of which are false for NULL ---- */

static inline bool is_str(PyObject *object) {
    /* Before Python 3.12, an old C API could leave a string without its characters. */
    return object && PyUnicode_CheckExact(object) && PyUnicode_IS_READY(object);
}

static inline bool is_ascii(PyObject *object) { return is_str(object) && PyUnicode_IS_ASCII(object); }

static inline bool is_list(PyObject *object) { return object && PyList_CheckExact(object); }

static inline bool is_dict(PyObject *object) { return object && PyDict_CheckExact(object); }

static inline bool is_tuple(PyObject *object) { return object && PyTuple_CheckExact(object); }

static inline bool is_pair(PyObject *object) { return is_tuple(object) && PyTuple_GET_SIZE(object) == 2; }

static inline bool is_sequence(PyObject *object) { return is_list(object) || is_tuple(object); }

static inline bool read_offset(PyObject *number, Py_ssize_t *offset) {
    if (!number || !PyLong_Check(number)) return false;
    *offset = PyLong_AsSsize_t(number);
    if (*offset != -1 || !PyErr_Occurred()) return true;
    PyErr_Clear();
    return false;
}

/* ---- New references, or NULL ---- */

#define HELD(object) Py_XNewRef((PyObject *)(object))
#define INT(number) PyLong_FromSsize_t(number)
#define SET(field, object) Py_XSETREF(field, Py_NewRef(object))

/* NULL too, with no error, if it is no dict or lacks the key. */
static inline PyObject *looked_up(PyObject *dict, PyObject *key) {
    return key && is_dict(dict) ? HELD(PyDict_GetItemWithError(dict, key)) : NULL;
}

/* ---- Each of these takes over the references that it is given, and fails if one of them is NULL ---- */

static inline bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

static inline bool store(PyObject **slot, PyObject *value) {
    if (value) Py_XSETREF(*slot, value);
    return value != NULL;
}

/* The list is only borrowed, as is the new tuple below. */
static inline bool append(PyObject *list, PyObject *item) {
    bool done = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return done;
}

static inline bool put(PyObject *tuple, Py_ssize_t index, PyObject *item) {
    PyTuple_SET_ITEM(tuple, index, item);
    return item != NULL;
}

static inline void release_all(PyObject *const *objects, Py_ssize_t count) {
    while (count--) Py_XDECREF(objects[count]);
}

static inline bool are_present(PyObject *const *objects, Py_ssize_t count) {
    while (count--)
        if (!objects[count]) return false;
    return true;
}

static inline PyObject *tuple_of(PyObject *const *items, Py_ssize_t count) {
    PyObject *tuple = are_present(items, count) ? PyTuple_New(count) : NULL;
    if (!tuple) release_all(items, count);
    for (Py_ssize_t index = 0; tuple && index < count; index++) PyTuple_SET_ITEM(tuple, index, items[index]);
    return tuple;
}

static inline PyObject *call_and_release(PyObject *method, PyObject *const *objects, Py_ssize_t count) {
    PyObject *result = NULL;
    if (are_present(objects, count))
        result = method ? PyObject_VectorcallMethod(method, objects, (size_t)count, NULL)
                        : PyObject_Vectorcall(objects[0], objects + 1, (size_t)count - 1, NULL);
    release_all(objects, count);
    return result;
}

/* The objects are evaluated in any order, and even after one has failed, so none should run Python code. */
#define ARRAY_AND_COUNT(...) (PyObject *[]){__VA_ARGS__}, COUNT(((PyObject *[]){__VA_ARGS__}))
#define RELEASE(...) release_all(ARRAY_AND_COUNT(__VA_ARGS__))
#define TUPLE(...) tuple_of(ARRAY_AND_COUNT(__VA_ARGS__))
/* The first object is what is called, or the one whose method is. The method's name is borrowed. */
#define CALL(...) call_and_release(NULL, ARRAY_AND_COUNT(__VA_ARGS__))
#define CALL_METHOD(name, ...) call_and_release(name, ARRAY_AND_COUNT(__VA_ARGS__))

#endif
