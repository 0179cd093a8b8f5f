/* What the parts of the compiled core share. docs/architecture.md says how it fits the Python code. */

#ifndef FIDELITY_NATIVE_H
#define FIDELITY_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((Py_ssize_t)(sizeof(array) / sizeof *(array)))

/* ---- Twins ---- */

/* What a twin returns, as a borrowed reference, to have the Python function do the work instead. */
#define DECLINED Py_NotImplemented

/* A twin gets every parameter of its Python function by position, with the defaults filled in. */
typedef struct {
    const char *signature; /* as `Value._seal(self)` */
    PyObject *(*run)(PyObject *const *arguments);
} TwinSpec;

/* Each ends with an empty entry. */
extern const TwinSpec copy_twins[], group_twins[], value_twins[], text_twins[], number_twins[], source_twins[];
extern const TwinSpec word_twins[];
extern const TwinSpec place_twins[], scan_twins[];
extern const TwinSpec field_twins[], stretch_twins[];
extern const TwinSpec xml_element_twins[], xml_field_twins[], xml_record_twins[], xml_tag_twins[];
extern const TwinSpec json_twins[], delimited_twins[], cell_twins[], differing_twins[], position_twins[];
extern const TwinSpec json_twins[], delimited_twins[], cell_twins[], differing_twins[];
extern const TwinSpec field_twins[], serial_twins[], stretch_twins[];
extern const TwinSpec pattern_twins[];

int prepare_patterns(void);
int prepare_twins(void);
PyObject *make_twin(PyObject *module, PyObject *arguments);
bool is_twin(PyObject *function);
/* Calls the twin of a method. */
PyObject *call_twin(PyObject *twin, PyObject *self, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords);

/* ---- Names of attributes, interned ---- */

#define EACH_NAME(X) \
    X(regs) X(string) \
    X(_NO_ATTRIBUTES) X(_attributes) X(_comment) X(_deepest) X(_entities) X(_expanded) X(_kind_with_default) \
    X(_names) X(_other) X(_plain_content) X(_reach) X(_tag_in) X(_tag_names) X(_text) X(arrange) X(content) X(end) \
    X(implied_kind) X(in_text) X(lead) X(node) X(qualify) X(read_attributes) X(replace) X(resolved) \
    X(_translated) \
    X(__init__) X(_problems) X(_read) X(_records) X(_seal) X(_seed_records) X(children) X(form) X(linked) X(number) \
    X(key) \
    X(_name) X(check_depth) X(read) \
    X(point) X(prose) X(reference) X(shift) X(text) X(value) X(verbatim)

#define DECLARE_NAME(name) PyObject *name;
extern struct Names {
    EACH_NAME(DECLARE_NAME)
    PyObject *empty;
} names;

/* ---- Python classes whose slots are read here ---- */

#define MOST_SLOTS 16

typedef struct {
    const char *name;
    const char *slots[MOST_SLOTS];
    PyTypeObject *type; /* NULL until its module is imported */
    Py_ssize_t offsets[MOST_SLOTS];
} Layout;

#define SLOT(object, layout, index) (*(PyObject **)((char *)(object) + (layout).offsets[index]))

static inline bool is_instance(PyObject *object, const Layout *layout) {
    return object && layout->type && PyObject_TypeCheck(object, layout->type);
}

enum { KIND_NAME, KIND_UNIT, KIND_ESSENTIAL_UNIT, KIND_ORDERED, KIND_RECORD, KIND_STEP, KIND_LOOSE };
extern Layout kind_layout;
extern Layout element_layout, folded_layout, scope_layout, field_layout, record_tag_layout;
extern Layout pattern_layout;
extern Layout heading_layout, place_layout;
extern Layout json_reader_layout, cells_layout;
extern Layout rule_layout;

/* ---- Plain arguments ---- */

static inline bool is_str(PyObject *object) {
    /* Before Python 3.12, an old C API could leave a string without its characters. */
    return object && PyUnicode_CheckExact(object) && PyUnicode_IS_READY(object);
}

static inline bool is_ascii(PyObject *object) { return is_str(object) && PyUnicode_IS_ASCII(object); }

/* The characters of a string, which must outlive this. */
typedef struct {
    const void *data;
    Py_ssize_t length;
    int width;
} Chars;

static inline Chars chars_of(PyObject *text) {
    return (Chars){PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text)};
}

/* NUL past the end. */
static inline Py_UCS4 char_at(Chars text, Py_ssize_t at) {
    return at < text.length ? PyUnicode_READ(text.width, text.data, at) : 0;
}

static inline bool is_sequence(PyObject *object) {
    return object && (PyList_CheckExact(object) || PyTuple_CheckExact(object));
}

static inline bool read_offset(PyObject *number, Py_ssize_t *offset) {
    if (!PyLong_Check(number)) return false;
    *offset = PyLong_AsSsize_t(number);
    if (*offset != -1 || !PyErr_Occurred()) return true;
    PyErr_Clear();
    return false;
}

#define SET(field, object) Py_XSETREF(field, Py_NewRef(object))

#endif
