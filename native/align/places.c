/* Twins for fidelity/align/places.py. */

#include "../tree/nodes.h"

#define LONGEST_LABEL 60 /* = align.places._LONGEST_LABEL */
#define SEPARATOR " > " /* = align.places.SEPARATOR */

enum { PLACE_NODE, DOCUMENT, PARENT, INDEX, SHIFT, SCALE, LOST, TWIN, LABELS, PATH };
Layout place_layout = {
    .name = "Place",
    .slots = {"node", "document", "parent", "index", "shift", "scale", "lost", "twin", "_labels", "_path"},
};
Layout heading_layout = {.name = "Heading", .slots = {"level"}};

static PyObject *place_child(PyObject *const *arguments) {
    PyObject *parent = arguments[0];
    if (!is_instance(parent, &place_layout)) return DECLINED;
    PyObject *node = SLOT(parent, place_layout, PLACE_NODE), *document = SLOT(parent, place_layout, DOCUMENT),
             *shift = SLOT(parent, place_layout, SHIFT), *scale = SLOT(parent, place_layout, SCALE);
    /* A subclass may make its children only when asked. */
    Group *group = node && is_exactly(node, GROUP) ? (Group *)node : NULL;
    Py_ssize_t index, distance;
    if (!group || !is_sequence(group->children) || !read_offset(arguments[1], &index) || index < 0 ||
        index >= PySequence_Fast_GET_SIZE(group->children) || !document || !read_offset(shift, &distance) ||
        !scale || !PyFloat_CheckExact(scale))
        return DECLINED;
    PyObject *values[] = {
        [PLACE_NODE] = Py_NewRef(PySequence_Fast_GET_ITEM(group->children, index)),
        [DOCUMENT] = Py_NewRef(document),
        [PARENT] = Py_NewRef(parent),
        [INDEX] = Py_NewRef(arguments[1]),
        [SHIFT] = INT(plus(distance, group->shift)),
        [SCALE] = PyFloat_FromDouble(PyFloat_AS_DOUBLE(scale) * group->scale),
        [LOST] = PyFloat_FromDouble(0.0),
    };
    PyObject *child = values[SHIFT] && values[SCALE] && values[LOST] ? PyType_GenericAlloc(place_layout.type, 0) : NULL;
    for (int slot = 0; slot <= PATH; slot++) {
        PyObject *value = slot < COUNT(values) ? values[slot] : Py_NewRef(Py_None);
        if (child) SLOT(child, place_layout, slot) = value;
        else Py_XDECREF(value);
    }
    return child;
}

/* The variables of `_first_labels`. */
typedef struct {
    PyObject *siblings, *shorten, *labels, *totals, *numbers, *seen, *sections;
} Labelling;

/* Adds `more` to a key's count and gives the sum, or -1 on an error. */
static Py_ssize_t counted(PyObject *counts, PyObject *key, Py_ssize_t more) {
    PyObject *known = PyDict_GetItemWithError(counts, key);
    if (!known && PyErr_Occurred()) return -1;
    Py_ssize_t count = (known ? PyLong_AsSsize_t(known) : 0) + more;
    PyObject *number = INT(count);
    if (!number || PyDict_SetItem(counts, key, number) < 0) count = -1;
    Py_XDECREF(number);
    return count;
}

/* `kind.step or kind.name`, borrowed; or NULL, with no error, for an unusual node. */
static PyObject *step_of(PyObject *object) {
    Node *node = (Node *)object;
    if (!is_a(object, NODE) || !node->title || !node->name || !is_instance(node->kind, &kind_layout)) return NULL;
    PyObject *step = SLOT(node->kind, kind_layout, KIND_STEP);
    if (step == Py_None) step = SLOT(node->kind, kind_layout, KIND_NAME);
    return is_str(step) && PyUnicode_GET_LENGTH(step) ? step : NULL;
}

/* A label of a few printable ASCII characters stays as it is. */
static PyObject *shortened(Labelling *state, PyObject *label) {
    bool is_plain = is_ascii(label) && PyUnicode_GET_LENGTH(label) <= LONGEST_LABEL;
    for (Py_ssize_t index = 0; is_plain && index < PyUnicode_GET_LENGTH(label); index++)
        is_plain = ' ' <= PyUnicode_1BYTE_DATA(label)[index] && PyUnicode_1BYTE_DATA(label)[index] <= '~';
    PyObject *result = is_plain ? HELD(label) : CALL(HELD(state->shorten), HELD(label));
    if (!is_str(result)) Py_CLEAR(result);
    return result;
}

/* `f"{text}{mark}{number}"`, in a fraction of the time that PyUnicode_FromFormat takes. */
static PyObject *with_number(PyObject *text, const char *mark, Py_ssize_t number) {
    char ending[32], *first = ending + sizeof ending;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    for (size_t length = strlen(mark); length;) *--first = mark[--length];
    PyObject *result = PyUnicode_FromKindAndData(PyUnicode_1BYTE_KIND, first, ending + sizeof ending - first);
    if (result) Py_SETREF(result, PyUnicode_Concat(text, result));
    return result;
}

/* The label of a node without a title, a name or a key. */
static PyObject *numbered(Labelling *state, PyObject *step, Py_ssize_t number, bool has_step) {
    if (number == 1 && !has_step) {
        Py_ssize_t uncounted = PyDict_GET_SIZE(state->totals) ? 0 : PyTuple_GET_SIZE(state->siblings);
        while (uncounted--) {
            PyObject *each = step_of(PyTuple_GET_ITEM(state->siblings, uncounted));
            if (!each) return DECLINED;
            if (counted(state->totals, each, 1) < 0) return NULL;
        }
        Py_ssize_t total = counted(state->totals, step, 0);
        if (total <= 1) return total < 0 ? NULL : Py_NewRef(step);
    }
    return with_number(step, " ", number);
}

static PyObject *own_label(Labelling *state, Node *node, PyObject *step) {
    Py_ssize_t number = counted(state->numbers, step, 1);
    if (number < 0) return NULL;
    bool has_step = SLOT(node->kind, kind_layout, KIND_STEP) != Py_None, is_titled = node->title != Py_None;
    if (!is_titled && node->name != Py_None) {
        PyObject *label = is_str(node->name) ? shortened(state, node->name) : DECLINED;
        if (label && !PyUnicode_GET_LENGTH(label)) Py_SETREF(label, PyUnicode_FromString("\"\""));
        return label;
    }
    PyObject *text = is_titled ? Py_NewRef(node->title) : PyObject_GetAttr((PyObject *)node, names.key);
    if (is_titled) Py_SETREF(text, PyObject_Str(text));
    if (!text) return NULL;
    bool is_used = is_titled || (PyUnicode_Check(text) && PyUnicode_GetLength(text));
    PyObject *label = is_used ? shortened(state, text) : numbered(state, step, number, has_step);
    Py_DECREF(text);
    return label;
}

/* Closes the sections that a heading of this level ends. */
static int close_sections(PyObject *sections, PyObject *level) {
    for (Py_ssize_t count = PyList_GET_SIZE(sections); count; count--) {
        PyObject *section = PyList_GET_ITEM(sections, count - 1);
        int is_above = PyObject_RichCompareBool(PyTuple_GET_ITEM(section, 0), level, Py_LT);
        if (is_above) return is_above;
        if (PyList_SetSlice(sections, count - 1, count, NULL) < 0) return -1;
    }
    return 0;
}

/* Takes a node's own label over, and gives it within its section and apart from its namesakes. */
static PyObject *among_siblings(Labelling *state, PyObject *label, bool is_loose) {
    Py_ssize_t depth = is_loose ? 0 : PyList_GET_SIZE(state->sections);
    PyObject *section = depth ? PyTuple_GET_ITEM(PyList_GET_ITEM(state->sections, depth - 1), 1) : names.empty;
    if (!PyUnicode_GET_LENGTH(label)) SET(label, section);
    else if (PyUnicode_GET_LENGTH(section)) Py_SETREF(label, PyUnicode_FromFormat("%U" SEPARATOR "%U", section, label));
    Py_ssize_t count = label && PyUnicode_GET_LENGTH(label) ? counted(state->seen, label, 1) : 1;
    if (count != 1) Py_SETREF(label, count < 0 ? NULL : with_number(label, " #", count));
    return label;
}

static bool add_label(Labelling *state, PyObject *node) {
    PyObject *step = step_of(node);
    if (!step) return false;
    bool is_heading = is_instance(node, &heading_layout);
    PyObject *level = is_heading ? SLOT(node, heading_layout, 0) : Py_None;
    PyObject *loose = SLOT(((Node *)node)->kind, kind_layout, KIND_LOOSE);
    if (!loose || !PyBool_Check(loose) || !level || (is_heading && !PyLong_CheckExact(level))) return false;
    Py_INCREF(step);
    Py_INCREF(level);
    PyObject *label = own_label(state, (Node *)node, step);
    if (label && is_heading && close_sections(state->sections, level) < 0) Py_CLEAR(label);
    if (label) label = among_siblings(state, label, loose == Py_True);
    bool done = append(state->labels, HELD(label));
    if (done && is_heading) {
        done = append(state->sections, TUPLE(HELD(level), HELD(label)));
        PyDict_Clear(state->numbers);
    }
    RELEASE(label, level, step);
    return done;
}

static PyObject *first_labels(PyObject *const *arguments) {
    Py_ssize_t count;
    if (!is_sequence(arguments[0]) || !read_offset(arguments[1], &count) || count < 0) return DECLINED;
    Labelling state = {.shorten = arguments[2]};
    bool done = (state.siblings = PySequence_Tuple(arguments[0])) && (state.labels = PyList_New(0)) &&
                (state.totals = PyDict_New()) && (state.numbers = PyDict_New()) && (state.seen = PyDict_New()) &&
                (state.sections = PyList_New(0));
    for (Py_ssize_t index = 0; done && index < Py_MIN(count, PyTuple_GET_SIZE(state.siblings)); index++)
        done = add_label(&state, PyTuple_GET_ITEM(state.siblings, index));
    if (!done) Py_CLEAR(state.labels);
    RELEASE(state.siblings, state.totals, state.numbers, state.seen, state.sections);
    return state.labels;
}

const TwinSpec places_twins[] = {
    {"Place.child(self, index)", place_child},
    {"_first_labels(siblings, count, shorten)", first_labels},
    {0},
};
