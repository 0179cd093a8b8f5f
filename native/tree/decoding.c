/* The twin for fidelity/tree/decoding.py. */

#include "words.h"

static PyObject *composed(PyObject *const *arguments) {
    PyObject *text = arguments[0];
    if (!is_str(text) || PyUnicode_KIND(text) == PyUnicode_4BYTE_KIND) return DECLINED;
    if (PyUnicode_KIND(text) == PyUnicode_2BYTE_KIND) {
        const Py_UCS2 *characters = PyUnicode_2BYTE_DATA(text);
        for (Py_ssize_t index = PyUnicode_GET_LENGTH(text); index--;)
            if (!is_simple(characters[index])) return DECLINED;
    }
    return Py_NewRef(text);
}

const TwinSpec decoding_twins[] = {{"composed(text)", composed}, {0}};
