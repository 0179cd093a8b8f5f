/* Twins for fidelity/syntax/json/valid.py. */

#include "../data.h"

#define RECORD 1500 /* = syntax.json.valid.RECORD */
#define CACHED 4096 /* = syntax.json.valid._CACHED */
/* What nests deeper is left to Python, which bounds the recursion here. */
#define DEEPEST 40

enum { READER_SOURCE, READER_TEXT, READER_NAMES, READER_LEAVES };
Layout json_reader_layout = {.name = "ValidReader", .slots = {"_source", "_text", "_names", "_leaves"}};

static PyObject *array_kind, *object_kind, *number_kind, *string_kind, *scalar;

static bool find_definitions(void) {
    const char *data = "fidelity.syntax.data";
    return defined_in(data, "ARRAY", &array_kind) && defined_in(data, "OBJECT", &object_kind) &&
           defined_in(data, "NUMBER", &number_kind) && defined_in(data, "STRING", &string_kind) &&
           defined_in("fidelity.syntax.json.valid", "scalar", &scalar);
}

/* ---- Where values end. Each of these gives an offset, or else INVALID. ---- */

enum { INVALID = -1, TOO_DEEP = -2 };

static inline Py_ssize_t after_blanks(const Chars *text, Py_ssize_t at) {
    for (Py_UCS4 c; is_margin(c = char_at(text, at)) || c == '\r';) at++;
    return at;
}

static inline bool is_among(Py_UCS4 c, const char *choices) { return c && c < 128 && strchr(choices, (int)c); }

static Py_ssize_t end_of_string(const Chars *text, Py_ssize_t at) {
    if (char_at(text, at++) != '"') return INVALID;
    for (Py_UCS4 c; (c = char_at(text, at++)) != '"';) {
        if (c < ' ') return INVALID;
        if (c != '\\') continue;
        if (!is_among(c = char_at(text, at++), "\"\\/bfnrtu")) return INVALID;
        for (int digits = c == 'u' ? 4 : 0; digits--;)
            if (!is_among(char_at(text, at++), "0123456789abcdefABCDEF")) return INVALID;
    }
    return at;
}

static Py_ssize_t end_of_scalar(const Chars *text, Py_ssize_t at) {
    Py_UCS4 c = char_at(text, at);
    if (c == '"') return end_of_string(text, at);
    if (c == 't' || c == 'f' || c == 'n') {
        const char *word = c == 't' ? "true" : c == 'f' ? "false" : "null";
        return starts_with(text, at, word) ? at + (Py_ssize_t)strlen(word) : INVALID;
    }
    if (c == '-') c = char_at(text, ++at);
    if (!is_digit(c)) return INVALID;
    at = c == '0' ? at + 1 : after_digits(text, at);
    if (char_at(text, at) == '.' && is_digit(char_at(text, at + 1))) at = after_digits(text, at + 1);
    if ((char_at(text, at) | 0x20) != 'e') return at;
    Py_ssize_t power = at + 1 + is_among(char_at(text, at + 1), "+-");
    return is_digit(char_at(text, power)) ? after_digits(text, power) : at;
}

static Py_ssize_t end_of_any(const Chars *text, Py_ssize_t at, int depth) {
    Py_UCS4 opener = char_at(text, at), closer = opener == '{' ? '}' : ']';
    if (opener != '{' && opener != '[') return end_of_scalar(text, at);
    if (depth == DEEPEST) return TOO_DEEP;
    at = after_blanks(text, at + 1);
    if (char_at(text, at) == closer) return at + 1;
    for (;; at = after_blanks(text, at + 1)) {
        if (opener == '{') {
            if ((at = end_of_string(text, at)) < 0) return INVALID;
            at = after_blanks(text, at);
            if (char_at(text, at) != ':') return INVALID;
            at = after_blanks(text, at + 1);
        }
        if ((at = end_of_any(text, at, depth + 1)) < 0) return at;
        at = after_blanks(text, at);
        Py_UCS4 next = char_at(text, at);
        if (next != ',') return next == closer ? at + 1 : INVALID;
    }
}

static PyObject *end_of_value(PyObject *const *arguments) {
    Py_ssize_t start;
    if (!is_str(arguments[0]) || !read_offset(arguments[1], &start) || start < 0) return DECLINED;
    Chars text = chars_of(arguments[0]);
    Py_ssize_t end = end_of_any(&text, start, 0);
    return end == TOO_DEEP ? DECLINED : end == INVALID ? Py_NewRef(Py_None) : INT(end);
}

/* ---- Nodes ---- */

typedef struct {
    PyObject *self, *names, *leaves;
    Chars text;
    Py_ssize_t at; /* how far it has read */
    int deepest;
} Reader;

static PyObject *name_of(Reader *reader, Py_ssize_t start, Py_ssize_t end) {
    if (start == end) Py_RETURN_NONE;
    PyObject *key = cut(&reader->text, start, end);
    if (!key) return NULL;
    PyObject *name = looked_up(reader->names, key);
    if (!name && !PyErr_Occurred()) name = PyObject_CallMethodOneArg(reader->self, names._name, key);
    Py_DECREF(key);
    return name;
}

/* The node of the literal from `at` to where the reader stands. It is given the extent `start` to `end`. */
static PyObject *scalar_of(Reader *reader, Py_ssize_t at, Py_ssize_t start, Py_ssize_t end, PyObject *name) {
    const Chars *text = &reader->text;
    PyObject *literal = cut(text, at, reader->at), *node = NULL, *meaning = NULL;
    if (!literal) return NULL;
    if (char_at(text, at) == '"' && !has_char(text, '\\', at, reader->at)) {
        node = CALL(HELD(node_types[VERBATIM]), HELD(string_kind), cut(text, at + 1, reader->at - 1), INT(start),
                    INT(end), HELD(name));
        if (node) SET(((Leaf *)node)->shown, literal);
    } else if (is_str(meaning = canonical_number(literal))) {
        node = CALL(HELD(node_types[NUMBER]), HELD(number_kind), HELD(literal), INT(start), INT(end), HELD(name),
                    HELD(meaning));
    } else if (!PyErr_Occurred()) {
        node = CALL(HELD(scalar), HELD(literal), INT(start), INT(end), HELD(name));
    }
    RELEASE(meaning, literal);
    return node;
}

/* As `scalar_of`, for the member or item that begins at `start`, in a container on one line. */
static PyObject *shared_leaf(Reader *reader, Py_ssize_t start, Py_ssize_t key_end, Py_ssize_t at) {
    PyObject *part = cut(&reader->text, start, reader->at);
    if (!part) return NULL;
    PyObject *leaf = looked_up(reader->leaves, part), *name = NULL;
    if (!leaf && !PyErr_Occurred() && (name = name_of(reader, start, key_end))) {
        if (PyDict_GET_SIZE(reader->leaves) > CACHED) PyDict_Clear(reader->leaves);
        leaf = scalar_of(reader, at, NOWHERE, NOWHERE, name);
        if (leaf && PyDict_SetItem(reader->leaves, part, leaf) < 0) Py_CLEAR(leaf);
    }
    RELEASE(name, part);
    return leaf;
}

/* Whether the container that has just opened closes on its line, with no other in it. */
static bool is_flat(const Chars *text, Py_ssize_t at) {
    for (Py_UCS4 c; at >= 0 && (c = char_at(text, at)) && c != '\n' && c != '{' && c != '[';) {
        if (c == '}' || c == ']') return true;
        at = c == '"' ? end_of_string(text, at) : at + 1;
    }
    return false;
}

static inline Py_UCS4 next_part(Reader *reader) {
    Py_UCS4 c;
    while ((c = char_at(&reader->text, reader->at)) == ',' || is_margin(c)) reader->at++;
    return c;
}

static PyObject *read_part(Reader *reader, int depth, PyObject *kind, bool is_shared);

/* The members or items of the container that has just opened, `depth` below the first. */
static PyObject *read_children(Reader *reader, int depth) {
    if (depth == DEEPEST) return DECLINED;
    reader->deepest = Py_MAX(reader->deepest, depth + 1);
    bool is_shared = is_flat(&reader->text, reader->at);
    PyObject *children = PyList_New(0);
    for (Py_UCS4 c; children && (c = next_part(reader)) != '}' && c != ']';)
        if (!append(children, read_part(reader, depth + 1, object_kind, is_shared))) Py_CLEAR(children);
    reader->at++;
    return children;
}

static PyObject *read_part(Reader *reader, int depth, PyObject *kind, bool is_shared) {
    const Chars *text = &reader->text;
    Py_ssize_t start = reader->at, at = start, key_end = start, end = end_of_scalar(text, at);
    if (end >= 0 && char_at(text, start) == '"' && char_at(text, after_blanks(text, end)) == ':') {
        key_end = end;
        at = after_blanks(text, after_blanks(text, end) + 1);
        end = end_of_scalar(text, at);
    }
    Py_UCS4 opener = char_at(text, at);
    if (end < 0 && opener != '{' && opener != '[') return DECLINED;
    reader->at = end < 0 ? at + 1 : end;
    if (end >= 0 && is_shared) return shared_leaf(reader, start, key_end, at);

    PyObject *name = name_of(reader, start, key_end);
    if (!name) return NULL;
    PyObject *node = NULL;
    if (end >= 0) {
        node = scalar_of(reader, at, start, end, name);
    } else {
        PyObject *children = read_children(reader, depth);
        if (opener == '[') node = new_group(array_kind, HELD(children), start, reader->at, name);
        else if (children) node = object_of(children, start, reader->at, name, kind);
        Py_XDECREF(children);
    }
    Py_DECREF(name);
    return node;
}

/* For a record. It notes no problem, so Python can start again wherever this declines. */
static PyObject *reader_read(PyObject *const *arguments) {
    enum { SELF, POSITION, END, DEPTH, KIND };
    PyObject *self = arguments[SELF];
    Py_ssize_t start, end, depth;
    if (!is_instance(self, &json_reader_layout) || !read_offset(arguments[POSITION], &start) || start < 0 ||
        !read_offset(arguments[END], &end) || end < start || end - start > RECORD ||
        !read_offset(arguments[DEPTH], &depth) || depth > PY_SSIZE_T_MAX - DEEPEST)
        return DECLINED;
    if (!find_definitions()) return NULL;
    PyObject *held[READER_LEAVES + 1], *node = DECLINED;
    for (int slot = 0; slot < COUNT(held); slot++) held[slot] = HELD(SLOT(self, json_reader_layout, slot));
    if (held[READER_SOURCE] && is_str(held[READER_TEXT]) && is_dict(held[READER_NAMES]) &&
        is_dict(held[READER_LEAVES])) {
        Reader reader = {self, held[READER_NAMES], held[READER_LEAVES], chars_of(held[READER_TEXT]), start, 0};
        next_part(&reader);
        node = read_part(&reader, 0, arguments[KIND], false);
        if (node && reader.deepest &&
            !succeeded(CALL_METHOD(names.check_depth, HELD(held[READER_SOURCE]), INT(depth + reader.deepest))))
            Py_CLEAR(node);
    }
    release_all(held, COUNT(held));
    return node;
}

const TwinSpec valid_twins[] = {
    {"end_of_value(text, start)", end_of_value},
    {"ValidReader.read(self, position, end, depth, kind)", reader_read},
    {0},
};
