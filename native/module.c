/* `fidelity._native`, which only fidelity/tree/twins.py imports. */

#include "syntax/patterns.h"
#include "tree/nodes.h"
#include <structmember.h>

struct Names names;

#define ADDRESS_OF_LAYOUT(class) &class##_layout,
static Layout *const all_layouts[] = {EACH_LAYOUT(ADDRESS_OF_LAYOUT)};

static int learn(Layout *layout, PyTypeObject *type) {
    Py_CLEAR(layout->type);
    for (int index = 0; index < MOST_SLOTS && layout->slots[index]; index++) {
        PyObject *slot = PyObject_GetAttrString((PyObject *)type, layout->slots[index]);
        if (!slot) return -1;
        bool is_slot = Py_IS_TYPE(slot, &PyMemberDescr_Type) && PyType_IsSubtype(type, PyDescr_TYPE(slot)) &&
                       ((PyMemberDescrObject *)slot)->d_member->type == T_OBJECT_EX;
        if (is_slot) layout->offsets[index] = ((PyMemberDescrObject *)slot)->d_member->offset;
        Py_DECREF(slot);
        if (!is_slot) {
            PyErr_Format(PyExc_ImportError, "%s.%s must be a slot", layout->name, layout->slots[index]);
            return -1;
        }
    }
    layout->type = (PyTypeObject *)Py_NewRef(type);
    return 0;
}

static PyObject *class_for(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyTypeObject *type;
    if (!PyArg_ParseTuple(arguments, "O!", &PyType_Type, &type)) return NULL;
    PyTypeObject *own = node_type_named(type->tp_name);
    if (own) return Py_NewRef(own);
    for (Py_ssize_t index = 0; index < COUNT(all_layouts); index++)
        if (strcmp(all_layouts[index]->name, type->tp_name) == 0)
            return learn(all_layouts[index], type) < 0 ? NULL : Py_NewRef(type);
    return PyErr_Format(PyExc_ImportError, "the compiled core has no %s; install fidelity again", type->tp_name);
}

static int check_digests(void) {
    const Py_ssize_t numbers[] = {-1, PY_SSIZE_T_MIN + 1, PY_SSIZE_T_MAX};
    PyObject *sample = Py_BuildValue("(OOnnn)", names.value, Py_None, numbers[0], numbers[1], numbers[2]);
    if (!sample) return -1;
    Digest digest = new_digest();
    add_text(&digest, names.value);
    add_text(&digest, Py_None);
    for (Py_ssize_t index = 0; index < COUNT(numbers); index++) add_int(&digest, numbers[index]);
    bool agree = PyObject_Hash(sample) == finished(digest);
    Py_DECREF(sample);
    if (!agree) PyErr_SetString(PyExc_ImportError, "this Python hashes tuples in another way");
    return agree ? 0 : -1;
}

static int load(PyObject *module) {
    /* The classes are global, so a second interpreter, or a second import of the package, runs in Python. */
    static bool is_loaded;
    if (is_loaded) {
        PyErr_SetString(PyExc_ImportError, "the compiled core is loaded once in a process");
        return -1;
    }
    is_loaded = true;
#define INTERN(name) if (!(names.name = PyUnicode_InternFromString(#name))) return -1;
    EACH_NAME(INTERN)
    if (!(names.empty = PyUnicode_InternFromString(""))) return -1;
    if (check_digests() < 0 || prepare_twins() < 0 || prepare_nodes() < 0 || prepare_patterns() < 0) return -1;
    return PyModule_AddIntConstant(module, "SOURCES_CHECKSUM", SOURCES_CHECKSUM);
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "fidelity._native",
    .m_methods = (PyMethodDef[]){
        {"twin", make_twin, METH_VARARGS, "twin(function, signature, parameters, defaults, positional)"},
        {"class_for", class_for, METH_VARARGS, "The class to use for this one: a node's twin, or else itself."},
        {0},
    },
    .m_slots = (PyModuleDef_Slot[]){{Py_mod_exec, load}, {0}},
};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
