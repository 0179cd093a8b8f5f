/* The twin for fidelity/syntax/cells.py. */

#include "native.h"

#define LONG_INTEGER 20

enum { FORM, KIND, NAME, TITLE };
Layout cells_layout = {.name = "ColumnCells", .slots = {"form", "kind", "name", "title"}};

static bool is_plain_integer(PyObject *field) {
    Chars text = chars_of(field);
    Py_ssize_t at = 0;
    while (char_at(text, at) >= '0' && char_at(text, at) <= '9') at++;
    return at && at == text.length && at < LONG_INTEGER && char_at(text, 0) != '0';
}

static PyObject *new_integer(PyObject *column, PyObject *field) {
    PyObject *held[TITLE + 1], *nowhere = PyLong_FromLong(-1), *cell = NULL;
    for (int slot = 0; slot < COUNT(held); slot++) held[slot] = Py_XNewRef(SLOT(column, cells_layout, slot));
    PyObject *given[] = {held[KIND], field, nowhere, nowhere, held[NAME], field, held[TITLE]};
    if (!held[FORM] || !held[KIND] || !held[NAME] || !held[TITLE]) cell = PyObject_GetItem(column, field);
    else if (nowhere) cell = PyObject_Vectorcall(held[FORM], given, COUNT(given), NULL);
    for (int slot = 0; slot < COUNT(held); slot++) Py_XDECREF(held[slot]);
    Py_XDECREF(nowhere);
    return cell;
}

/* `column[field]` */
static PyObject *cell_of(PyObject *column, PyObject *field) {
    if (!is_instance(column, &cells_layout) || !PyDict_Check(column) || !is_str(field))
        return PyObject_GetItem(column, field);
    PyObject *cell = Py_XNewRef(PyDict_GetItemWithError(column, field));
    if (cell || PyErr_Occurred()) return cell;
    Py_ssize_t last = PyUnicode_GET_LENGTH(field) - 1;
    if (last < 0 || Py_UNICODE_ISSPACE(PyUnicode_READ_CHAR(field, 0)) ||
        Py_UNICODE_ISSPACE(PyUnicode_READ_CHAR(field, last)))
        return PyObject_GetItem(column, field);
    cell = is_plain_integer(field) ? new_integer(column, field) : PyObject_CallMethodOneArg(column, names.read, field);
    if (cell && PyDict_SetItem(column, field, cell) < 0) Py_CLEAR(cell);
    return cell;
}

static PyObject *filled_cells(PyObject *const *arguments) {
    PyObject *columns = arguments[0], *fields = arguments[1];
    if (!PyList_CheckExact(columns) || !PyList_CheckExact(fields)) return DECLINED;
    PyObject *cells = PyList_New(0);
    for (Py_ssize_t index = 0; cells && index < Py_MIN(PyList_GET_SIZE(columns), PyList_GET_SIZE(fields)); index++) {
        PyObject *column = Py_NewRef(PyList_GET_ITEM(columns, index));
        PyObject *field = Py_NewRef(PyList_GET_ITEM(fields, index)), *cell = cell_of(column, field);
        if (!cell || (cell != Py_None && PyList_Append(cells, cell) < 0)) Py_CLEAR(cells);
        Py_XDECREF(cell);
        Py_DECREF(field);
        Py_DECREF(column);
    }
    return cells;
}

const TwinSpec cell_twins[] = {{"filled_cells(columns, fields)", filled_cells}, {0}};
