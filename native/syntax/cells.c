/* The twin for fidelity/syntax/cells.py. */

#include "../tree/nodes.h"

#define LONG_INTEGER 20 /* = syntax.cells._LONG_INTEGER */

enum { FORM, KIND, NAME, TITLE };
Layout cells_layout = {.name = "ColumnCells", .slots = {"form", "kind", "name", "title"}};
#define COLUMN(column, slot) SLOT(column, cells_layout, slot)

static bool is_plain_integer(const Chars *field) {
    return field->end < LONG_INTEGER && char_at(field, 0) != '0' && after_digits(field, 0) == field->end;
}

static PyObject *new_integer(PyObject *column, PyObject *field) {
    return CALL(HELD(COLUMN(column, FORM)), HELD(COLUMN(column, KIND)), HELD(field), INT(NOWHERE), INT(NOWHERE),
                HELD(COLUMN(column, NAME)), HELD(field), HELD(COLUMN(column, TITLE)));
}

/* `column[field]` */
static PyObject *cell_of(PyObject *column, PyObject *field) {
    if (!is_instance(column, &cells_layout) || !PyDict_Check(column) || !is_str(field))
        return PyObject_GetItem(column, field);
    PyObject *cell = HELD(PyDict_GetItemWithError(column, field));
    if (cell || PyErr_Occurred()) return cell;
    Chars chars = chars_of(field);
    if (!chars.end || is_space_at(&chars, 0) || is_space_at(&chars, chars.end - 1))
        return PyObject_GetItem(column, field);
    cell = is_plain_integer(&chars) ? new_integer(column, field) : PyObject_CallMethodOneArg(column, names.read, field);
    if (cell && PyDict_SetItem(column, field, cell) < 0) Py_CLEAR(cell);
    return cell;
}

static PyObject *filled_cells(PyObject *const *arguments) {
    PyObject *columns = arguments[0], *fields = arguments[1];
    if (!is_list(columns) || !is_list(fields)) return DECLINED;
    PyObject *cells = PyList_New(0);
    for (Py_ssize_t index = 0; cells && index < Py_MIN(PyList_GET_SIZE(columns), PyList_GET_SIZE(fields)); index++) {
        PyObject *column = HELD(PyList_GET_ITEM(columns, index)), *field = HELD(PyList_GET_ITEM(fields, index));
        PyObject *cell = cell_of(column, field);
        if (cell != Py_None && !append(cells, HELD(cell))) Py_CLEAR(cells);
        RELEASE(cell, field, column);
    }
    return cells;
}

const TwinSpec cells_twins[] = {{"filled_cells(columns, fields)", filled_cells}, {0}};
