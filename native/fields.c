/* Twins for fidelity/syntax/fields.py. */

#include "stretches.h"

enum { RULE_KIND, RULE_NAME, RULE_FORM, RULE_READ, RULE_SHOW, RULE_SLOTS };
Layout rule_layout = {.name = "FieldRule", .slots = {"kind", "name", "form", "read", "show"}};

#define DEEPEST_LAYOUT 4

static PyObject *meaning_in(PyObject *const *rule, PyObject *written, PyObject *shown) {
    if (rule[RULE_READ] != Py_None) return PyObject_CallOneArg(rule[RULE_READ], written);
    if (rule[RULE_FORM] != (PyObject *)node_types[NUMBER] || !is_str(shown) || !PyUnicode_GET_LENGTH(shown))
        return Py_NewRef(shown);
    return canonical_number(shown);
}

static PyObject *leaf_of(PyObject *const *rule, PyObject *shown, Py_ssize_t start, Py_ssize_t end, PyObject *meaning) {
    PyObject *form = meaning == Py_None ? (PyObject *)node_types[VALUE] : rule[RULE_FORM];
    PyObject *zero = PyLong_FromLong(0), *arguments[] = {rule[RULE_KIND], shown, zero, zero, rule[RULE_NAME], meaning};
    if (!zero) return NULL;
    /* The offsets are set afterwards, which spares making objects of them. */
    PyObject *node = PyObject_Vectorcall(form, arguments, form == (PyObject *)node_types[VERBATIM] ? 5 : 6, NULL);
    Py_DECREF(zero);
    if (node && is_a(node, NODE)) ((Node *)node)->start = start, ((Node *)node)->end = end;
    return node;
}

/* `rule.node(...)`, or DECLINED. */
static PyObject *usual_node(PyObject *self, PyObject *written, Py_ssize_t start, Py_ssize_t end, PyObject *unread) {
    PyObject *rule[RULE_SLOTS];
    if (!is_instance(self, &rule_layout) || (unread != Py_None && !PyList_CheckExact(unread))) return DECLINED;
    for (int slot = 0; slot < RULE_SLOTS; slot++)
        if (!(rule[slot] = SLOT(self, rule_layout, slot))) return DECLINED;
    for (int slot = 0; slot < RULE_SLOTS; slot++) Py_INCREF(rule[slot]);
    PyObject *shown = rule[RULE_SHOW] == Py_None ? Py_NewRef(written) : PyObject_CallOneArg(rule[RULE_SHOW], written);
    PyObject *meaning = shown ? meaning_in(rule, written, shown) : NULL, *node = meaning;
    if (meaning && meaning != DECLINED) {
        bool is_empty = is_str(meaning) && !PyUnicode_GET_LENGTH(meaning);
        node = is_empty ? Py_NewRef(Py_None) : leaf_of(rule, shown, start, end, meaning);
        if (node && meaning == Py_None && unread != Py_None && PyList_Append(unread, node) < 0) Py_CLEAR(node);
        Py_DECREF(meaning);
    }
    Py_XDECREF(shown);
    for (int slot = 0; slot < RULE_SLOTS; slot++) Py_DECREF(rule[slot]);
    return node;
}

static PyObject *rule_node(PyObject *const *arguments) {
    enum { SELF, WRITTEN, START, END, UNREAD };
    Py_ssize_t start, end;
    if (!read_offset(arguments[START], &start) || !read_offset(arguments[END], &end)) return DECLINED;
    return usual_node(arguments[SELF], arguments[WRITTEN], start, end, arguments[UNREAD]);
}

/* Adds the node of `written`, if it has one. It takes over that reference, which may be NULL for an error. */
static int add_field(PyObject *nodes, PyObject *rule, PyObject *written, Py_ssize_t start, Py_ssize_t end,
                    PyObject *unread) {
    if (!written) return -1;
    Py_INCREF(rule);
    PyObject *node = usual_node(rule, written, start, end, unread);
    if (node == DECLINED) node = PyObject_CallMethod(rule, "node", "OnnO", written, start, end, unread);
    Py_DECREF(rule);
    Py_DECREF(written);
    int status = !node ? -1 : node == Py_None ? 0 : PyList_Append(nodes, node);
    Py_XDECREF(node);
    return status;
}

static bool is_pair(PyObject *object) { return PyTuple_CheckExact(object) && PyTuple_GET_SIZE(object) == 2; }

static PyObject *nodes_of_groups(PyObject *text, PyObject *spans, PyObject *rules, PyObject *unread) {
    PyObject *nodes = PyList_New(0);
    for (Py_ssize_t index = 0; nodes && index < Py_MIN(PySequence_Fast_GET_SIZE(rules), PyTuple_GET_SIZE(spans) - 1);
         index++) {
        PyObject *span = PyTuple_GET_ITEM(spans, index + 1);
        Py_ssize_t start, end;
        if (!is_pair(span) || !read_offset(PyTuple_GET_ITEM(span, 0), &start) ||
            !read_offset(PyTuple_GET_ITEM(span, 1), &end) || start < 0)
            continue;
        PyObject *rule = PySequence_Fast_GET_ITEM(rules, index);
        if (add_field(nodes, rule, PyUnicode_Substring(text, start, end), start, end, unread) < 0) Py_CLEAR(nodes);
    }
    return nodes;
}

static PyObject *matched_fields(PyObject *const *arguments) {
    enum { MATCH, RULES, UNREAD };
    PyObject *text = PyObject_GetAttr(arguments[MATCH], names.string);
    PyObject *spans = text ? PyObject_GetAttr(arguments[MATCH], names.regs) : NULL, *nodes = spans ? DECLINED : NULL;
    if (spans && is_str(text) && PyTuple_CheckExact(spans) && is_sequence(arguments[RULES]))
        nodes = nodes_of_groups(text, spans, arguments[RULES], arguments[UNREAD]);
    Py_XDECREF(text);
    Py_XDECREF(spans);
    return nodes;
}

typedef struct {
    PyObject *text, *separators, *nodes;
    Py_ssize_t offset;
} Split;

typedef enum { FAILED = -1, FITS, TOO_MANY, UNUSUAL } Outcome;

/* Its depth is that of the separators. */
static Outcome split(const Split *job, Py_ssize_t start, Py_ssize_t end, Py_ssize_t level, PyObject *layout) {
    if (!is_sequence(layout) || level >= PyUnicode_GET_LENGTH(job->separators)) return UNUSUAL;
    Py_UCS4 separator = PyUnicode_READ_CHAR(job->separators, level);
    for (Py_ssize_t index = 0, stop; start <= end; index++, start = stop + 1) {
        if (index >= PySequence_Fast_GET_SIZE(layout)) return TOO_MANY;
        if ((stop = next_of(job->text, separator, start, end)) == start) continue;
        PyObject *rule = Py_NewRef(PySequence_Fast_GET_ITEM(layout, index));
        Outcome outcome = is_instance(rule, &rule_layout)
                              ? (Outcome)add_field(job->nodes, rule, PyUnicode_Substring(job->text, start, stop),
                                                  job->offset + start, job->offset + stop, Py_None)
                              : split(job, start, stop, level + 1, rule);
        Py_DECREF(rule);
        if (outcome != FITS) return outcome;
    }
    return FITS;
}

static PyObject *split_fields(PyObject *const *arguments) {
    enum { WRITTEN, START, SEPARATORS, LAYOUT };
    Split job = {.text = arguments[WRITTEN], .separators = arguments[SEPARATORS]};
    if (!is_str(job.text) || !is_str(job.separators) || PyUnicode_GET_LENGTH(job.separators) > DEEPEST_LAYOUT ||
        !read_offset(arguments[START], &job.offset) || job.offset > PY_SSIZE_T_MAX - PyUnicode_GET_LENGTH(job.text))
        return DECLINED;
    if (!(job.nodes = PyList_New(0))) return NULL;
    Outcome outcome = split(&job, 0, PyUnicode_GET_LENGTH(job.text), 0, arguments[LAYOUT]);
    if (outcome == FITS) return job.nodes;
    Py_DECREF(job.nodes);
    return outcome == FAILED ? NULL : outcome == UNUSUAL ? DECLINED : Py_NewRef(Py_None);
}

static PyObject *headed_fields(PyObject *const *arguments) {
    enum { WHOLE, START, END, HEADS, MARK, NODES };
    PyObject *text = arguments[WHOLE];
    Py_ssize_t start, end, length;
    if (!read_stretch(arguments, &start, &end) || !PyDict_CheckExact(arguments[HEADS]) || !is_str(arguments[MARK]) ||
        PyUnicode_GET_LENGTH(arguments[MARK]) != 1 || !PyList_CheckExact(arguments[NODES]))
        return DECLINED;
    while (start < end) {
        Py_ssize_t stop = next_of(text, PyUnicode_READ_CHAR(text, start), start + 1, end);
        Py_ssize_t left = next_of(text, PyUnicode_READ_CHAR(arguments[MARK], 0), start, stop) + 1;
        if (left > stop) break;
        PyObject *written = PyUnicode_Substring(text, start, left - 1);
        if (!written) return NULL;
        PyObject *head = PyDict_GetItemWithError(arguments[HEADS], written);
        Py_DECREF(written);
        if (!head) break;
        if (!is_pair(head) || !read_offset(PyTuple_GET_ITEM(head, 1), &length))
            return PyErr_Format(PyExc_TypeError, "a head needs a rule and a length");
        Py_ssize_t right = end_of_ink(text, left, stop);
        if (right - left != length) break;
        PyObject *value = PyUnicode_Substring(text, left, right);
        if (add_field(arguments[NODES], PyTuple_GET_ITEM(head, 0), value, start, right, Py_None) < 0) return NULL;
        start = stop;
    }
    return PyErr_Occurred() ? NULL : PyLong_FromSsize_t(start);
}

const TwinSpec field_twins[] = {
    {"FieldRule.node(self, written, start, end, unread)", rule_node},
    {"matched_fields(match, rules, unread)", matched_fields},
    {"split_fields(written, start, separators, layout)", split_fields},
    {"headed_fields(text, start, end, heads, mark, nodes, known)", headed_fields},
    {0},
};
