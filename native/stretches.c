/* Twins for fidelity/syntax/stretches.py. */

#include "stretches.h"
#include "words.h"

static PyObject *placed_piece(PyObject *text, Py_ssize_t start, Py_ssize_t end) {
    PyObject *piece = PyTuple_New(3);
    for (int index = 0; piece && index < 3; index++) {
        PyObject *item = index ? PyLong_FromSsize_t(index == 1 ? start : end) : PyUnicode_Substring(text, start, end);
        if (item) PyTuple_SET_ITEM(piece, index, item);
        else Py_CLEAR(piece);
    }
    return piece;
}

static int add_piece(PyObject *pieces, PyObject *text, Py_ssize_t start, Py_ssize_t end) {
    PyObject *piece = placed_piece(text, start, end);
    int status = piece ? PyList_Append(pieces, piece) : -1;
    Py_XDECREF(piece);
    return status;
}

static PyObject *placed_lines(PyObject *const *arguments) {
    Py_ssize_t start, end, stop;
    if (!read_stretch(arguments, &start, &end)) return DECLINED;
    PyObject *lines = PyList_New(0);
    for (; lines && start <= end; start = stop + 1)
        if (add_piece(lines, arguments[0], start, stop = next_of(arguments[0], '\n', start, end)) < 0) Py_CLEAR(lines);
    return lines;
}

static PyObject *placed_words(PyObject *const *arguments) {
    Py_ssize_t start, end, stop;
    if (!read_stretch(arguments, &start, &end)) return DECLINED;
    PyObject *words = PyList_New(0);
    for (; words && start < end; start = stop + 1) {
        for (stop = start; stop < end && !is_space_at(arguments[0], stop);) stop++;
        if (stop > start && add_piece(words, arguments[0], start, stop) < 0) Py_CLEAR(words);
    }
    return words;
}

static PyObject *trimmed(PyObject *const *arguments) {
    Py_ssize_t start, end;
    if (!read_stretch(arguments, &start, &end)) return DECLINED;
    while (start < end && is_space_at(arguments[0], start)) start++;
    PyObject *rest = PyUnicode_Substring(arguments[0], start, end_of_ink(arguments[0], start, end));
    return Py_BuildValue("Nn", rest, start);
}

static PyObject *trimmed_end(PyObject *const *arguments) {
    Py_ssize_t start, end;
    return read_stretch(arguments, &start, &end) ? PyLong_FromSsize_t(end_of_ink(arguments[0], start, end)) : DECLINED;
}

static PyObject *squeezed(PyObject *const *arguments) {
    Words words;
    return is_ascii(arguments[0]) && count_words(&words, arguments[0]) ? folded(arguments[0], &words) : DECLINED;
}

const TwinSpec stretch_twins[] = {
    {"placed_lines(text, start, end)", placed_lines},
    {"placed_words(text, start, end)", placed_words},
    {"squeezed(text)", squeezed},
    {"trimmed(text, start, end)", trimmed},
    {"trimmed_end(text, start, end)", trimmed_end},
    {0},
};
