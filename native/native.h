/* What all of the compiled core shares. docs/architecture.md says how it fits the Python code.

   The twins for fidelity/a/b.py are in native/a/b.c. A constant that repeats one of Python's names it in a comment
   that starts with `=`, and a test compares the two. */

#ifndef FIDELITY_NATIVE_H
#define FIDELITY_NATIVE_H

#include "chars.h"

/* ---- Twins ---- */

/* A failure with no error set, be it NULL or false, means that the Python function must do the work instead.
   So a caller passes both kinds of failure on in the same way. Nothing that matters may have changed by then. */
#define DECLINED NULL

static inline bool is_declined(const PyObject *result) { return !result && !PyErr_Occurred(); }

/* A twin gets every parameter of its Python function by position, with the defaults filled in. */
typedef struct {
    const char *signature; /* as `Value._seal(self)` */
    PyObject *(*run)(PyObject *const *arguments);
} TwinSpec;

/* A file's table of twins ends with an empty entry. */
#define EACH_TABLE(X) \
    /* align */ X(places) X(scans) \
    /* syntax */ X(cells) X(data) X(delimited) X(fields) X(patterns) X(serials) X(stretches) \
    /* syntax/geojson and json */ X(shapes) X(valid) \
    /* syntax/xml */ X(builder) X(names) X(records) X(siblings) X(sound) X(tags) X(vocabulary) \
    /* tree */ X(decoding) X(equals) X(nodes) X(numbers) X(rewrite) X(source) X(texts) X(values) X(words)

#define DECLARE_TABLE(file) extern const TwinSpec file##_twins[];
EACH_TABLE(DECLARE_TABLE)

int prepare_twins(void);
PyObject *make_twin(PyObject *module, PyObject *arguments);
bool is_twin(PyObject *function);
/* Calls the twin of a method. */
PyObject *call_twin(PyObject *twin, PyObject *self, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords);

/* ---- Names of attributes, interned ---- */

#define EACH_NAME(X) \
    X(REMEMBERED_TAGS) X(_NO_ATTRIBUTES) X(__init__) X(_attributes) X(_comment) X(_deepest) X(_entities) X(_expanded) \
    X(_kind_with_default) X(_name) X(_names) X(_other) X(_plain_content) X(_problems) X(_reach) X(_read) X(_records) \
    X(_seal) X(_seed_records) X(_tag_in) X(_tag_names) X(_text) X(_translated) X(arrange) X(check_depth) X(content) \
    X(end) X(form) X(implied_kind) X(in_text) X(key) X(lead) X(linked) X(node) X(number) X(point) X(prose) X(qualify) \
    X(read) X(read_attributes) X(reference) X(regs) X(replace) X(resolved) X(string) X(text) X(value) X(verbatim)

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

#define EACH_LAYOUT(X) \
    X(cells) X(element) X(field) X(folded) X(heading) X(json_reader) X(kind) X(pattern) X(place) X(record_tag) \
    X(rule) X(scope)

#define DECLARE_LAYOUT(class) extern Layout class##_layout;
EACH_LAYOUT(DECLARE_LAYOUT)

/* Borrowed, and NULL if the slot is empty. */
#define SLOT(object, layout, index) (*(PyObject **)((char *)(object) + (layout).offsets[index]))

static inline bool is_instance(PyObject *object, const Layout *layout) {
    return object && layout->type && PyObject_TypeCheck(object, layout->type);
}

#endif
