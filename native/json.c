/* Twins for fidelity/syntax/json/valid.py, and for `make_object` of fidelity/syntax/data.py. */

#include "nodes.h"

/* What nests deeper is left to Python, which bounds the recursion here. */
#define DEEPEST 40
#define RECORD 1500
#define CACHED 4096

enum { READER_SOURCE, READER_TEXT, READER_NAMES, READER_LEAVES };
Layout json_reader_layout = {.name = "ValidReader", .slots = {"_source", "_text", "_names", "_leaves"}};

static PyObject *array_kind, *object_kind, *number_kind, *string_kind, *key_of, *scalar;

static bool defined_in(const char *module_name, const char *name, PyObject **definition) {
    PyObject *module = *definition ? NULL : PyImport_ImportModule(module_name);
    if (module) *definition = PyObject_GetAttrString(module, name);
    Py_XDECREF(module);
    return *definition != NULL;
}

static bool find_definitions(void) {
    const char *data = "fidelity.syntax.data";
    return defined_in(data, "ARRAY", &array_kind) && defined_in(data, "OBJECT", &object_kind) &&
           defined_in(data, "NUMBER", &number_kind) && defined_in(data, "STRING", &string_kind) &&
           defined_in(data, "_key_of", &key_of) && defined_in("fidelity.syntax.json.valid", "scalar", &scalar);
}

/* ---- Where values end. Each of these gives an offset, or else INVALID. ---- */

enum { INVALID = -1, TOO_DEEP = -2 };

static inline Py_ssize_t after_blanks(Chars text, Py_ssize_t at) {
    for (Py_UCS4 c; (c = char_at(text, at)) == ' ' || c == '\n' || c == '\t' || c == '\r';) at++;
    return at;
}

static inline bool is_digit(Py_UCS4 c) { return c >= '0' && c <= '9'; }

static inline Py_ssize_t after_digits(Chars text, Py_ssize_t at) {
    while (is_digit(char_at(text, at))) at++;
    return at;
}

static inline bool is_among(Py_UCS4 c, const char *choices) { return c && c < 128 && strchr(choices, (int)c); }

static Py_ssize_t end_of_string(Chars text, Py_ssize_t at) {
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

static Py_ssize_t end_of_scalar(Chars text, Py_ssize_t at) {
    Py_UCS4 c = char_at(text, at);
    if (c == '"') return end_of_string(text, at);
    if (c == 't' || c == 'f' || c == 'n') {
        for (const char *word = c == 't' ? "true" : c == 'f' ? "false" : "null"; *word;)
            if (char_at(text, at++) != (Py_UCS4)*word++) return INVALID;
        return at;
    }
    if (c == '-') c = char_at(text, ++at);
    if (!is_digit(c)) return INVALID;
    at = c == '0' ? at + 1 : after_digits(text, at);
    if (char_at(text, at) == '.' && is_digit(char_at(text, at + 1))) at = after_digits(text, at + 1);
    if ((char_at(text, at) | 0x20) != 'e') return at;
    Py_ssize_t power = at + 1 + is_among(char_at(text, at + 1), "+-");
    return is_digit(char_at(text, power)) ? after_digits(text, power) : at;
}

static Py_ssize_t end_of_any(Chars text, Py_ssize_t at, int depth) {
    Py_UCS4 opener = char_at(text, at), closer = opener == '{' ? '}' : ']';
    if (opener != '{' && opener != '[') return end_of_scalar(text, at);
    if (depth == DEEPEST) return TOO_DEEP;
    if (char_at(text, at = after_blanks(text, at + 1)) == closer) return at + 1;
    for (;; at = after_blanks(text, at + 1)) {
        if (opener == '{') {
            if ((at = end_of_string(text, at)) < 0 || char_at(text, at = after_blanks(text, at)) != ':') return INVALID;
            at = after_blanks(text, at + 1);
        }
        if ((at = end_of_any(text, at, depth + 1)) < 0) return at;
        Py_UCS4 next = char_at(text, at = after_blanks(text, at));
        if (next != ',') return next == closer ? at + 1 : INVALID;
    }
}

static PyObject *end_of_value(PyObject *const *arguments) {
    Py_ssize_t start;
    if (!is_str(arguments[0]) || !read_offset(arguments[1], &start) || start < 0) return DECLINED;
    Py_ssize_t end = end_of_any(chars_of(arguments[0]), start, 0);
    return end == TOO_DEEP ? DECLINED : end == INVALID ? Py_NewRef(Py_None) : PyLong_FromSsize_t(end);
}

/* ---- Nodes. Each of these gives a new reference, NULL or DECLINED. ---- */

/* `maker(kind, content, start, end, name, last)`. It leaves out `kind` and `last` where they are NULL. */
static PyObject *make(void *maker, PyObject *kind, PyObject *content, Py_ssize_t start, Py_ssize_t end, PyObject *name,
                      PyObject *last) {
    PyObject *given[] = {kind, content, PyLong_FromSsize_t(start), NULL, name, last}, *node = NULL;
    if (given[2] && (given[3] = PyLong_FromSsize_t(end)))
        node = PyObject_Vectorcall(maker, given + !kind, (size_t)(COUNT(given) - !kind - !last), NULL);
    Py_XDECREF(given[2]);
    Py_XDECREF(given[3]);
    return node;
}

/* It declines an object with a repeated key. */
static PyObject *object_of(PyObject *members, Py_ssize_t start, Py_ssize_t end, PyObject *name, PyObject *kind) {
    PyObject *fields = PyDict_New(), *key = NULL, *group = DECLINED;
    if (!fields) return NULL;
    for (Py_ssize_t index = 0; index < PyList_GET_SIZE(members); index++) {
        PyObject *member = PyList_GET_ITEM(members, index);
        if (class_of(member) == CLASS_COUNT || !is_str(((Node *)member)->name)) break;
        if (PyDict_SetItem(fields, ((Node *)member)->name, member) < 0) {
            Py_DECREF(fields);
            return NULL;
        }
    }
    if (PyDict_GET_SIZE(fields) == PyList_GET_SIZE(members)) {
        key = name == Py_None ? PyObject_CallOneArg(key_of, fields) : Py_NewRef(Py_None);
        group = key ? make(node_types[GROUP], kind, members, start, end, name, NULL) : NULL;
        if (group) SET(((Group *)group)->key, key);
    }
    Py_XDECREF(key);
    Py_DECREF(fields);
    return group;
}

static PyObject *make_object(PyObject *const *arguments) {
    enum { SOURCE, MEMBERS, START, END, NAME, KIND };
    Py_ssize_t start, end;
    if (!PyList_CheckExact(arguments[MEMBERS]) || !read_offset(arguments[START], &start) ||
        !read_offset(arguments[END], &end))
        return DECLINED;
    return find_definitions() ? object_of(arguments[MEMBERS], start, end, arguments[NAME], arguments[KIND]) : NULL;
}

typedef struct {
    PyObject *self, *string, *names, *leaves;
    Chars text;
    Py_ssize_t at; /* how far it has read */
    int deepest;
} Reader;

static PyObject *name_of(Reader *reader, Py_ssize_t start, Py_ssize_t end) {
    if (start == end) Py_RETURN_NONE;
    PyObject *key = PyUnicode_Substring(reader->string, start, end);
    if (!key) return NULL;
    PyObject *name = Py_XNewRef(PyDict_GetItemWithError(reader->names, key));
    if (!name && !PyErr_Occurred()) name = PyObject_CallMethodOneArg(reader->self, names._name, key);
    Py_DECREF(key);
    return name;
}

/* The node of the literal from `at` to where the reader stands. It is given the extent `start` to `end`. */
static PyObject *scalar_of(Reader *reader, Py_ssize_t at, Py_ssize_t start, Py_ssize_t end, PyObject *name) {
    PyObject *literal = PyUnicode_Substring(reader->string, at, reader->at), *node;
    if (!literal) return NULL;
    bool is_plain_string = char_at(reader->text, at) == '"' && PyUnicode_FindChar(literal, '\\', 0, reader->at, 1) < 0;
    PyObject *meaning =
        is_plain_string ? PyUnicode_Substring(reader->string, at + 1, reader->at - 1) : canonical_number(literal);
    if (!meaning) node = NULL;
    else if (meaning == DECLINED || meaning == Py_None) node = make(scalar, NULL, literal, start, end, name, NULL);
    else if (!is_plain_string) node = make(node_types[NUMBER], number_kind, literal, start, end, name, meaning);
    else if ((node = make(node_types[VERBATIM], string_kind, meaning, start, end, name, NULL)))
        SET(((Leaf *)node)->shown, literal);
    if (meaning != DECLINED) Py_XDECREF(meaning);
    Py_DECREF(literal);
    return node;
}

/* As `scalar_of`, for the member or item that begins at `start`, in a container on one line. */
static PyObject *shared_leaf(Reader *reader, Py_ssize_t start, Py_ssize_t key_end, Py_ssize_t at) {
    PyObject *part = PyUnicode_Substring(reader->string, start, reader->at);
    if (!part) return NULL;
    PyObject *leaf = Py_XNewRef(PyDict_GetItemWithError(reader->leaves, part)), *name = NULL;
    if (!leaf && !PyErr_Occurred() && (name = name_of(reader, start, key_end))) {
        if (PyDict_GET_SIZE(reader->leaves) > CACHED) PyDict_Clear(reader->leaves);
        leaf = scalar_of(reader, at, -1, -1, name);
        if (leaf && PyDict_SetItem(reader->leaves, part, leaf) < 0) Py_CLEAR(leaf);
    }
    Py_XDECREF(name);
    Py_DECREF(part);
    return leaf;
}

/* Whether the container that has just opened closes on its line, with no other in it. */
static bool is_flat(Chars text, Py_ssize_t at) {
    for (Py_UCS4 c; at >= 0 && (c = char_at(text, at)) && c != '\n' && c != '{' && c != '[';) {
        if (c == '}' || c == ']') return true;
        at = c == '"' ? end_of_string(text, at) : at + 1;
    }
    return false;
}

static inline Py_UCS4 next_part(Reader *reader) {
    Py_UCS4 c;
    while ((c = char_at(reader->text, reader->at)) == ' ' || c == '\n' || c == '\t' || c == ',') reader->at++;
    return c;
}

static PyObject *read_part(Reader *reader, int depth, PyObject *kind, bool is_shared);

/* The members or items of the container that has just opened, `depth` below the first. */
static PyObject *read_children(Reader *reader, int depth) {
    if (depth == DEEPEST) return DECLINED;
    reader->deepest = Py_MAX(reader->deepest, depth + 1);
    bool is_shared = is_flat(reader->text, reader->at);
    PyObject *children = PyList_New(0);
    for (Py_UCS4 c; children && (c = next_part(reader)) != '}' && c != ']';) {
        PyObject *child = read_part(reader, depth + 1, object_kind, is_shared);
        if (!child || child == DECLINED) {
            Py_DECREF(children);
            return child;
        }
        if (PyList_Append(children, child) < 0) Py_CLEAR(children);
        Py_DECREF(child);
    }
    reader->at++;
    return children;
}

static PyObject *read_part(Reader *reader, int depth, PyObject *kind, bool is_shared) {
    Chars text = reader->text;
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
    PyObject *node = end >= 0 ? scalar_of(reader, at, start, end, name) : read_children(reader, depth);
    if (end < 0 && node && node != DECLINED)
        Py_SETREF(node, opener == '{' ? object_of(node, start, reader->at, name, kind)
                                      : make(node_types[GROUP], array_kind, node, start, reader->at, name, NULL));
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
    for (int slot = 0; slot < COUNT(held); slot++) held[slot] = Py_XNewRef(SLOT(self, json_reader_layout, slot));
    Reader reader = {self, held[READER_TEXT], held[READER_NAMES], held[READER_LEAVES], .at = start};
    if (held[READER_SOURCE] && is_str(reader.string) && reader.names && PyDict_CheckExact(reader.names) &&
        reader.leaves && PyDict_CheckExact(reader.leaves)) {
        reader.text = chars_of(reader.string);
        next_part(&reader);
        node = read_part(&reader, 0, arguments[KIND], false);
    }
    if (node && node != DECLINED && reader.deepest) {
        PyObject *checked = PyLong_FromSsize_t(depth + reader.deepest);
        if (checked) Py_SETREF(checked, PyObject_CallMethodOneArg(held[READER_SOURCE], names.check_depth, checked));
        if (checked) Py_DECREF(checked);
        else Py_CLEAR(node);
    }
    for (int slot = 0; slot < COUNT(held); slot++) Py_XDECREF(held[slot]);
    return node;
}

const TwinSpec json_twins[] = {
    {"end_of_value(text, start)", end_of_value},
    {"make_object(source, members, start, end, name, kind)", make_object},
    {"ValidReader.read(self, position, end, depth, kind)", reader_read},
    {0},
};
