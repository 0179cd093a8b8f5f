/* A Python function with a twin in C, which does the usual cases and leaves it the rest, errors included. */

#include "native.h"

#define MOST_PARAMETERS 12

typedef struct {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *(*run)(PyObject *const *arguments);
    PyObject *original, *dict;
    PyObject *parameters; /* their names */
    PyObject *defaults;   /* one for each parameter, NotImplemented where it has none */
    Py_ssize_t positional;
} Twin;

#define ADDRESS_OF_TABLE(file) file##_twins,
static const TwinSpec *const all_twins[] = {EACH_TABLE(ADDRESS_OF_TABLE)};

/* False for a call that Python would refuse, and for one whose keywords are not interned. */
static bool bind(Twin *twin, PyObject **bound, PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                 PyObject *keywords) {
    Py_ssize_t total = PyTuple_GET_SIZE(twin->parameters), filled = 0;
    if (count + (self != NULL) > twin->positional) return false;
    if (self) bound[filled++] = self;
    for (Py_ssize_t index = 0; index < count; index++) bound[filled++] = arguments[index];
    for (Py_ssize_t index = filled; index < total; index++) bound[index] = PyTuple_GET_ITEM(twin->defaults, index);
    for (Py_ssize_t keyword = 0; keywords && keyword < PyTuple_GET_SIZE(keywords); keyword++) {
        Py_ssize_t index = filled;
        while (index < total && PyTuple_GET_ITEM(twin->parameters, index) != PyTuple_GET_ITEM(keywords, keyword))
            index++;
        if (index == total) return false;
        bound[index] = arguments[count + keyword];
    }
    for (Py_ssize_t index = filled; index < total; index++)
        if (bound[index] == Py_NotImplemented) return false;
    return true;
}

PyObject *call_twin(PyObject *function, PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                    PyObject *keywords) {
    Twin *twin = (Twin *)function;
    PyObject *bound[MOST_PARAMETERS];
    if (bind(twin, bound, self, arguments, count, keywords)) {
        PyObject *result = twin->run(bound);
        if (!is_declined(result)) return result;
    }
    PyObject *original = self ? PyMethod_New(twin->original, self) : Py_NewRef(twin->original);
    if (!original) return NULL;
    PyObject *result = PyObject_Vectorcall(original, arguments, (size_t)count, keywords);
    Py_DECREF(original);
    return result;
}

static PyObject *twin_vectorcall(PyObject *twin, PyObject *const *arguments, size_t count, PyObject *keywords) {
    return call_twin(twin, NULL, arguments, PyVectorcall_NARGS(count), keywords);
}

static PyObject *twin_get(PyObject *twin, PyObject *instance, PyObject *Py_UNUSED(owner)) {
    return instance && instance != Py_None ? PyMethod_New(twin, instance) : Py_NewRef(twin);
}

/* It is pickled and copied by name, as a function is. */
static PyObject *twin_reduce(PyObject *twin, PyObject *Py_UNUSED(nothing)) {
    return PyObject_GetAttrString(((Twin *)twin)->original, "__qualname__");
}

static int twin_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Twin *)self)->original);
    Py_VISIT(((Twin *)self)->dict);
    Py_VISIT(((Twin *)self)->defaults);
    return 0;
}

static void twin_dealloc(PyObject *self) {
    Twin *twin = (Twin *)self;
    PyObject_GC_UnTrack(self);
    Py_XDECREF(twin->original);
    Py_XDECREF(twin->dict);
    Py_XDECREF(twin->parameters);
    Py_XDECREF(twin->defaults);
    PyObject_GC_Del(self);
}

static PyTypeObject twin_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "fidelity._native.Twin",
    .tp_basicsize = sizeof(Twin),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR,
    .tp_vectorcall_offset = offsetof(Twin, vectorcall),
    .tp_dictoffset = offsetof(Twin, dict),
    .tp_call = PyVectorcall_Call,
    .tp_descr_get = twin_get,
    .tp_traverse = twin_traverse,
    .tp_dealloc = twin_dealloc,
    .tp_methods = (PyMethodDef[]){{"__reduce__", twin_reduce, METH_NOARGS, NULL}, {0}},
    .tp_getset = (PyGetSetDef[]){{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL}, {0}},
};

int prepare_twins(void) { return PyType_Ready(&twin_type); }

bool is_twin(PyObject *function) { return Py_IS_TYPE(function, &twin_type); }

static const TwinSpec *spec_of(const char *signature) {
    for (Py_ssize_t index = 0; index < COUNT(all_twins); index++)
        for (const TwinSpec *spec = all_twins[index]; spec->signature; spec++)
            if (strcmp(spec->signature, signature) == 0) return spec;
    return NULL;
}

static Py_ssize_t parameter_count(const char *signature) {
    Py_ssize_t count = 1;
    while ((signature = strchr(signature + 1, ','))) count++;
    return count;
}

PyObject *make_twin(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *original, *parameters, *defaults;
    const char *signature;
    Py_ssize_t positional;
    if (!PyArg_ParseTuple(arguments, "OsO!O!n", &original, &signature, &PyTuple_Type, &parameters, &PyTuple_Type,
                          &defaults, &positional))
        return NULL;
    const TwinSpec *spec = spec_of(signature);
    Py_ssize_t total = PyTuple_GET_SIZE(parameters);
    if (!spec || total != parameter_count(signature) || total != PyTuple_GET_SIZE(defaults) ||
        total > MOST_PARAMETERS || positional > total)
        return PyErr_Format(PyExc_ImportError, "the compiled core has no %s; install fidelity again", signature);
    Twin *twin = (Twin *)PyType_GenericAlloc(&twin_type, 0);
    if (!twin) return NULL;
    twin->vectorcall = twin_vectorcall;
    twin->run = spec->run;
    twin->original = Py_NewRef(original);
    twin->parameters = Py_NewRef(parameters);
    twin->defaults = Py_NewRef(defaults);
    twin->positional = positional;
    return (PyObject *)twin;
}
