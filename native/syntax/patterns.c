/* Twins for `Translated`, of fidelity/syntax/patterns/, and what stands for the `re.Match` that they give. */

#include "patterns.h"
#include <structmember.h>

Layout pattern_layout = {.name = "Translated", .slots = {"_program"}};

/* Neither this nor `Matches` can be part of a cycle. */
typedef struct {
    PyObject_VAR_HEAD
    PyObject *program, *text;
    PyObject *last_name; /* borrowed from the program */
    int last_group;
    Py_ssize_t marks[1];
} Match;

typedef struct {
    PyObject_HEAD
    Search search;
} Matches;

static PyObject *text_of(PyObject *text, const Py_ssize_t *marks, PyObject *otherwise) {
    return marks[1] < 0 ? Py_NewRef(otherwise) : PyUnicode_Substring(text, marks[0], marks[1]);
}

/* Those of all groups but the whole match. */
static PyObject *texts_of(PyObject *text, const Py_ssize_t *marks, Py_ssize_t count, PyObject *otherwise) {
    PyObject *texts = PyTuple_New(count - 1);
    for (Py_ssize_t group = 1; texts && group < count; group++)
        if (!put(texts, group - 1, text_of(text, marks + 2 * group, otherwise))) Py_CLEAR(texts);
    return texts;
}

/* ---- A match ---- */

/* The start and end of the group that the one argument names, or with none of the whole. */
static const Py_ssize_t *marks_of(Match *match, PyObject *const *arguments, Py_ssize_t count) {
    if (count > 1) return (void *)PyErr_Format(PyExc_TypeError, "expected at most 1 argument");
    if (!count) return match->marks;
    PyObject *numbers = PyTuple_GET_ITEM(match->program, GROUP_NUMBERS);
    PyObject *number = PyLong_Check(arguments[0]) ? arguments[0] : PyDict_GetItemWithError(numbers, arguments[0]);
    Py_ssize_t group;
    if (number && read_offset(number, &group) && group >= 0 && group < Py_SIZE(match) / 2)
        return match->marks + 2 * group;
    return PyErr_Occurred() ? NULL : (void *)PyErr_Format(PyExc_IndexError, "no such group");
}

static PyObject *match_item(PyObject *self, PyObject *group) {
    const Py_ssize_t *marks = marks_of((Match *)self, &group, 1);
    return marks ? text_of(((Match *)self)->text, marks, Py_None) : NULL;
}

static PyObject *match_group(Match *self, PyObject *const *arguments, Py_ssize_t count) {
    if (!count) return text_of(self->text, self->marks, Py_None);
    if (count == 1) return match_item((PyObject *)self, arguments[0]);
    PyObject *texts = PyTuple_New(count);
    for (Py_ssize_t index = 0; texts && index < count; index++)
        if (!put(texts, index, match_item((PyObject *)self, arguments[index]))) Py_CLEAR(texts);
    return texts;
}

static PyObject *match_groups(Match *self, PyObject *const *arguments, Py_ssize_t count) {
    return texts_of(self->text, self->marks, Py_SIZE(self) / 2, count ? arguments[0] : Py_None);
}

static PyObject *match_start(Match *self, PyObject *const *arguments, Py_ssize_t count) {
    const Py_ssize_t *marks = marks_of(self, arguments, count);
    return marks ? INT(marks[0]) : NULL;
}

static PyObject *match_end(Match *self, PyObject *const *arguments, Py_ssize_t count) {
    const Py_ssize_t *marks = marks_of(self, arguments, count);
    return marks ? INT(marks[1]) : NULL;
}

static PyObject *span_of(const Py_ssize_t *marks) { return marks ? TUPLE(INT(marks[0]), INT(marks[1])) : NULL; }

static PyObject *match_span(Match *self, PyObject *const *arguments, Py_ssize_t count) {
    return span_of(marks_of(self, arguments, count));
}

static PyObject *match_regs(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *spans = PyTuple_New(Py_SIZE(self) / 2);
    for (Py_ssize_t group = 0; spans && group < Py_SIZE(self) / 2; group++)
        if (!put(spans, group, span_of(((Match *)self)->marks + 2 * group))) Py_CLEAR(spans);
    return spans;
}

static PyObject *match_lastindex(PyObject *self, void *Py_UNUSED(closure)) {
    return ((Match *)self)->last_group ? PyLong_FromLong(((Match *)self)->last_group) : Py_NewRef(Py_None);
}

static void match_dealloc(PyObject *self) {
    Py_DECREF(((Match *)self)->program);
    Py_DECREF(((Match *)self)->text);
    PyObject_Free(self);
}

#define METHOD(name) {#name, (PyCFunction)(void (*)(void))match_##name, METH_FASTCALL, NULL}

static PyTypeObject match_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "fidelity._native.Match",
    .tp_basicsize = offsetof(Match, marks),
    .tp_itemsize = sizeof(Py_ssize_t),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = match_dealloc,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = match_item},
    .tp_methods = (PyMethodDef[]){METHOD(group), METHOD(groups), METHOD(start), METHOD(end), METHOD(span), {0}},
    .tp_members = (PyMemberDef[]){{"string", T_OBJECT_EX, offsetof(Match, text), READONLY, NULL},
                                  {"lastgroup", T_OBJECT_EX, offsetof(Match, last_name), READONLY, NULL}, {0}},
    .tp_getset = (PyGetSetDef[]){{"lastindex", match_lastindex, NULL, NULL, NULL},
                                 {"regs", match_regs, NULL, NULL, NULL}, {0}},
};

/* ---- Searches ---- */

/* Finds a match, and moves on to where the next may start. */
static int advance(Search *search, Anchor anchor, Found *found) {
    int status = search->start > search->end ? 0 : find_match(search, anchor, found);
    search->start = status > 0 ? found->marks[1] : search->end + 1;
    search->must_advance = status > 0 && found->marks[0] == found->marks[1];
    return status;
}

/* NULL without an error if there is none. */
static PyObject *next_match(Search *search, Anchor anchor) {
    Found found;
    if (advance(search, anchor, &found) <= 0) return NULL;
    Match *match = PyObject_NewVar(Match, &match_type, 2 * group_count(search->program));
    if (!match) return NULL;
    match->program = Py_NewRef(search->program);
    match->text = Py_NewRef(search->text);
    match->last_group = found.last_group;
    match->last_name = PyTuple_GET_ITEM(PyTuple_GET_ITEM(search->program, GROUP_NAMES), found.last_group);
    memcpy(match->marks, found.marks, (size_t)Py_SIZE(match) * sizeof *found.marks);
    return (PyObject *)match;
}

static PyObject *matches_next(PyObject *self) { return next_match(&((Matches *)self)->search, ANYWHERE); }

static void matches_dealloc(PyObject *self) {
    Py_DECREF(((Matches *)self)->search.program);
    Py_DECREF(((Matches *)self)->search.text);
    PyObject_Free(self);
}

static PyTypeObject matches_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "fidelity._native.Matches",
    .tp_basicsize = sizeof(Matches),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = matches_dealloc,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = matches_next,
};

int prepare_patterns(void) { return PyType_Ready(&match_type) < 0 ? -1 : PyType_Ready(&matches_type); }

/* The program is borrowed: its slot is filled here alone, and once. */
static bool begin(Search *search, PyObject *pattern, PyObject *text, Py_ssize_t start, Py_ssize_t end) {
    if (!is_instance(pattern, &pattern_layout) || !is_str(text)) return false;
    PyObject **slot = &SLOT(pattern, pattern_layout, 0);
    if (!*slot) {
        PyObject *program = PyObject_CallMethodNoArgs(pattern, names._translated);
        if (!program) return false;
        if (!*slot) *slot = Py_NewRef(is_sound_program(program) ? program : Py_None);
        Py_DECREF(program);
    }
    *search = (Search){*slot, text, start, Py_MIN(end, PyUnicode_GET_LENGTH(text)), false};
    return *slot != Py_None && 0 <= start && start <= search->end;
}

static bool begin_within(Search *search, PyObject *const *arguments) {
    Py_ssize_t start, end;
    return read_offset(arguments[2], &start) && read_offset(arguments[3], &end) &&
           begin(search, arguments[0], arguments[1], start, end);
}

static PyObject *first_match(PyObject *const *arguments, Anchor anchor) {
    Search search;
    if (!begin_within(&search, arguments)) return NULL;
    PyObject *match = next_match(&search, anchor);
    return match || PyErr_Occurred() ? match : Py_NewRef(Py_None);
}

static PyObject *pattern_match(PyObject *const *arguments) { return first_match(arguments, AT_THE_START); }
static PyObject *pattern_fullmatch(PyObject *const *arguments) { return first_match(arguments, THE_WHOLE); }
static PyObject *pattern_search(PyObject *const *arguments) { return first_match(arguments, ANYWHERE); }

static PyObject *pattern_finditer(PyObject *const *arguments) {
    Search search;
    if (!begin_within(&search, arguments)) return NULL;
    Matches *matches = PyObject_New(Matches, &matches_type);
    if (!matches) return NULL;
    matches->search = (Search){Py_NewRef(search.program), Py_NewRef(search.text), search.start, search.end, false};
    return (PyObject *)matches;
}

static PyObject *pattern_findall(PyObject *const *arguments) {
    Search search;
    Found found;
    if (!begin_within(&search, arguments)) return NULL;
    Py_ssize_t count = group_count(search.program);
    PyObject *all = PyList_New(0);
    for (int status; all && (status = advance(&search, ANYWHERE, &found));) {
        PyObject *item = status < 0  ? NULL
                         : count > 2 ? texts_of(search.text, found.marks, count, names.empty)
                                     : text_of(search.text, found.marks + 2 * (count - 1), names.empty);
        if (!append(all, item)) Py_CLEAR(all);
    }
    return all;
}

static PyObject *pattern_split(PyObject *const *arguments) {
    Search search;
    Found found;
    Py_ssize_t most;
    if (!read_offset(arguments[2], &most) || most || !begin(&search, arguments[0], arguments[1], 0, PY_SSIZE_T_MAX))
        return NULL;
    PyObject *pieces = PyList_New(0);
    for (int status = 1; pieces && status;) {
        Py_ssize_t done = search.start;
        status = advance(&search, ANYWHERE, &found);
        Py_ssize_t end = status > 0 ? found.marks[0] : search.end;
        if (status < 0 || !append(pieces, PyUnicode_Substring(search.text, done, end))) Py_CLEAR(pieces);
        for (Py_ssize_t group = 1; pieces && status && group < group_count(search.program); group++)
            if (!append(pieces, text_of(search.text, found.marks + 2 * group, Py_None))) Py_CLEAR(pieces);
    }
    return pieces;
}

static PyObject *replacement_for(PyObject *match, PyObject *replacement) {
    if (is_str(replacement)) return Py_NewRef(replacement);
    PyObject *text = PyObject_CallOneArg(replacement, match);
    if (text == Py_None) SET(text, names.empty);
    return text;
}

static PyObject *pattern_sub(PyObject *const *arguments) {
    PyObject *replacement = arguments[1], *match;
    Search search;
    /* With a backslash, it would be a template. */
    bool is_plain = is_str(replacement) && !contains(replacement, '\\');
    Py_ssize_t count, done = 0;
    if ((!is_plain && !PyCallable_Check(replacement)) || !read_offset(arguments[3], &count) || count ||
        !begin(&search, arguments[0], arguments[2], 0, PY_SSIZE_T_MAX))
        return NULL;
    PyObject *pieces = PyList_New(0);
    while (pieces && (match = next_match(&search, ANYWHERE))) {
        if (!append(pieces, PyUnicode_Substring(search.text, done, ((Match *)match)->marks[0])) ||
            !append(pieces, replacement_for(match, replacement)))
            Py_CLEAR(pieces);
        done = search.start;
        Py_DECREF(match);
    }
    if (PyErr_Occurred() || !append(pieces, PyUnicode_Substring(search.text, done, search.end))) Py_CLEAR(pieces);
    if (pieces) Py_SETREF(pieces, PyUnicode_Join(names.empty, pieces));
    return pieces;
}

const TwinSpec patterns_twins[] = {
    {"Translated.match(self, string, pos, endpos)", pattern_match},
    {"Translated.fullmatch(self, string, pos, endpos)", pattern_fullmatch},
    {"Translated.search(self, string, pos, endpos)", pattern_search},
    {"Translated.finditer(self, string, pos, endpos)", pattern_finditer},
    {"Translated.findall(self, string, pos, endpos)", pattern_findall},
    {"Translated.split(self, string, maxsplit)", pattern_split},
    {"Translated.sub(self, repl, string, count)", pattern_sub},
    {0},
};
