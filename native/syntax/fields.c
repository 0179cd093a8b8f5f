/* Twins for fidelity/syntax/fields.py. */

#include "../tree/nodes.h"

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
    PyTypeObject *form = meaning == Py_None ? node_types[VALUE] : (PyTypeObject *)rule[RULE_FORM];
    /* These only keep their offsets. Setting those afterwards spares making objects of them. */
    bool is_plain = form == node_types[VALUE] || form == node_types[NUMBER] || form == node_types[VERBATIM];
    PyObject *first = INT(is_plain ? 0 : start), *last = INT(is_plain ? 0 : end);
    PyObject *given[] = {rule[RULE_KIND], shown, first, last, rule[RULE_NAME], meaning};
    size_t count = form == node_types[VERBATIM] ? 5 : 6;
    PyObject *node = first && last ? PyObject_Vectorcall((PyObject *)form, given, count, NULL) : NULL;
    RELEASE(first, last);
    if (node && is_plain) {
        ((Node *)node)->start = start;
        ((Node *)node)->end = end;
    }
    return node;
}

/* `rule.node(...)`, or DECLINED. */
static PyObject *usual_node(PyObject *self, PyObject *written, Py_ssize_t start, Py_ssize_t end, PyObject *unread) {
    PyObject *rule[RULE_SLOTS];
    if (!is_instance(self, &rule_layout) || (unread != Py_None && !is_list(unread))) return DECLINED;
    for (int slot = 0; slot < RULE_SLOTS; slot++)
        if (!(rule[slot] = SLOT(self, rule_layout, slot))) return DECLINED;
    for (int slot = 0; slot < RULE_SLOTS; slot++) Py_INCREF(rule[slot]);
    PyObject *shown = rule[RULE_SHOW] == Py_None ? Py_NewRef(written) : PyObject_CallOneArg(rule[RULE_SHOW], written);
    PyObject *meaning = shown ? meaning_in(rule, written, shown) : NULL, *node = NULL;
    if (meaning) {
        bool is_empty = is_str(meaning) && !PyUnicode_GET_LENGTH(meaning);
        node = is_empty ? Py_NewRef(Py_None) : leaf_of(rule, shown, start, end, meaning);
        if (node && meaning == Py_None && unread != Py_None && PyList_Append(unread, node) < 0) Py_CLEAR(node);
    }
    RELEASE(meaning, shown);
    release_all(rule, RULE_SLOTS);
    return node;
}

static PyObject *rule_node(PyObject *const *arguments) {
    enum { SELF, WRITTEN, START, END, UNREAD };
    Py_ssize_t start, end;
    if (!read_offset(arguments[START], &start) || !read_offset(arguments[END], &end)) return DECLINED;
    return usual_node(arguments[SELF], arguments[WRITTEN], start, end, arguments[UNREAD]);
}

/* Adds the node of `written`, if it has one. It takes over that reference, which may be NULL for an error. */
static bool add_field(PyObject *nodes, PyObject *rule, PyObject *written, Py_ssize_t start, Py_ssize_t end,
                      PyObject *unread) {
    if (!written) return false;
    Py_INCREF(rule);
    /* A subclass may have a `node` of its own. */
    PyObject *node = Py_IS_TYPE(rule, rule_layout.type) ? usual_node(rule, written, start, end, unread) : DECLINED;
    if (is_declined(node))
        node = CALL_METHOD(names.node, HELD(rule), HELD(written), INT(start), INT(end), HELD(unread));
    RELEASE(rule, written);
    return node == Py_None ? succeeded(node) : append(nodes, node);
}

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
        if (!add_field(nodes, rule, PyUnicode_Substring(text, start, end), start, end, unread)) Py_CLEAR(nodes);
    }
    return nodes;
}

static PyObject *matched_fields(PyObject *const *arguments) {
    enum { MATCH, RULES, UNREAD };
    PyObject *text = PyObject_GetAttr(arguments[MATCH], names.string);
    PyObject *spans = text ? PyObject_GetAttr(arguments[MATCH], names.regs) : NULL, *nodes = DECLINED;
    if (is_str(text) && is_tuple(spans) && is_sequence(arguments[RULES]))
        nodes = nodes_of_groups(text, spans, arguments[RULES], arguments[UNREAD]);
    RELEASE(text, spans);
    return nodes;
}

typedef struct {
    Chars text, separators;
    Py_ssize_t offset;
    PyObject *nodes;
    bool has_too_many;
} Split;

/* Its depth is that of the separators. */
static bool add_parts(Split *split, Py_ssize_t start, Py_ssize_t end, Py_ssize_t level, PyObject *layout) {
    if (!is_sequence(layout) || level >= split->separators.end) return false;
    for (Py_ssize_t index = 0, stop; start <= end; index++, start = stop + 1) {
        split->has_too_many = index >= PySequence_Fast_GET_SIZE(layout);
        if (split->has_too_many) return false;
        stop = find_char(&split->text, char_at(&split->separators, level), start, end);
        if (stop == start) continue;
        PyObject *rule = Py_NewRef(PySequence_Fast_GET_ITEM(layout, index));
        bool done = is_instance(rule, &rule_layout)
                        ? add_field(split->nodes, rule, cut(&split->text, start, stop), split->offset + start,
                                    split->offset + stop, Py_None)
                        : add_parts(split, start, stop, level + 1, rule);
        Py_DECREF(rule);
        if (!done) return false;
    }
    return true;
}

static PyObject *split_fields(PyObject *const *arguments) {
    enum { WRITTEN, START, SEPARATORS, LAYOUT };
    if (!is_str(arguments[WRITTEN]) || !is_str(arguments[SEPARATORS])) return DECLINED;
    Split split = {.text = chars_of(arguments[WRITTEN]), .separators = chars_of(arguments[SEPARATORS])};
    if (split.separators.end > DEEPEST_LAYOUT || !read_offset(arguments[START], &split.offset) ||
        split.offset > PY_SSIZE_T_MAX - split.text.end)
        return DECLINED;
    split.nodes = PyList_New(0);
    if (split.nodes && !add_parts(&split, 0, split.text.end, 0, arguments[LAYOUT])) Py_CLEAR(split.nodes);
    return split.has_too_many ? Py_NewRef(Py_None) : split.nodes;
}

static PyObject *headed_fields(PyObject *const *arguments) {
    enum { WHOLE, START, END, HEADS, MARK, NODES };
    Chars text;
    Py_ssize_t start, length;
    Py_UCS4 mark;
    if (!read_stretch(&text, &start, arguments[WHOLE], arguments[START], arguments[END]) ||
        !is_dict(arguments[HEADS]) || !read_character(arguments[MARK], &mark) || !is_list(arguments[NODES]))
        return DECLINED;
    while (start < text.end) {
        Py_ssize_t stop = find_char(&text, char_at(&text, start), start + 1, text.end);
        Py_ssize_t left = find_char(&text, mark, start, stop) + 1;
        if (left > stop) break;
        PyObject *written = cut(&text, start, left - 1);
        if (!written) return NULL;
        PyObject *head = PyDict_GetItemWithError(arguments[HEADS], written);
        Py_DECREF(written);
        if (!head) break;
        /* It cannot decline, once it may have added a node. */
        if (!is_pair(head) || !read_offset(PyTuple_GET_ITEM(head, 1), &length))
            return PyErr_Format(PyExc_TypeError, "a head needs a rule and a length");
        Py_ssize_t right = end_of_ink(&text, left, stop);
        if (right - left != length) break;
        if (!add_field(arguments[NODES], PyTuple_GET_ITEM(head, 0), cut(&text, left, right), start, right, Py_None))
            return NULL;
        start = stop;
    }
    return PyErr_Occurred() ? NULL : INT(start);
}

const TwinSpec fields_twins[] = {
    {"FieldRule.node(self, written, start, end, unread)", rule_node},
    {"matched_fields(match, rules, unread)", matched_fields},
    {"split_fields(written, start, separators, layout)", split_fields},
    {"headed_fields(text, start, end, heads, mark, nodes, known)", headed_fields},
    {0},
};
