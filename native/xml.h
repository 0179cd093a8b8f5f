/* What the twins for fidelity/syntax/xml/ share: the patterns of tags.py, and calls into Python.

   In these files NULL or false with no error set means that Python must do the work. */

#ifndef FIDELITY_XML_H
#define FIDELITY_XML_H

#include "nodes.h"

enum {
    ELEMENT_TAG, ELEMENT_NAME, ELEMENT_START, ELEMENT_INNER_START, ELEMENT_INNER_END, ELEMENT_END, ELEMENT_TEXT,
    ELEMENT_TAIL, ELEMENT_SCOPE, ELEMENT_NAMESPACE, ELEMENT_ATTRIBUTES, ELEMENT_CHILDREN,
};
enum { FOLDED_DEPTH, FOLDED_READER };
enum { SCOPE_DEFAULT, SCOPE_KEY };

#define ELEMENT(element, slot) SLOT(element, element_layout, ELEMENT_##slot)

/* ---- Calls ---- */

static inline PyObject *or_declined(PyObject *result) { return result || PyErr_Occurred() ? result : DECLINED; }

static inline PyObject *call_and_release(PyObject *method, PyObject **arguments, Py_ssize_t count) {
    Py_ssize_t given = 0;
    while (given < count && arguments[given]) given++;
    PyObject *result = given < count ? NULL
                       : method      ? PyObject_VectorcallMethod(method, arguments, (size_t)count, NULL)
                                     : PyObject_Vectorcall(arguments[0], arguments + 1, (size_t)count - 1, NULL);
    while (count--) Py_XDECREF(arguments[count]);
    return result;
}

/* Calls a method of the first argument, or for NULL that itself. The arguments are new references, or NULL. */
#define CALL(method, ...) call_and_release(method, (PyObject *[]){__VA_ARGS__}, COUNT(((PyObject *[]){__VA_ARGS__})))
#define HELD(object) Py_XNewRef((PyObject *)(object))
#define INT(number) PyLong_FromSsize_t(number)

/* Releases a result that is of no further use. */
static inline bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

/* Both take over the reference, which may be NULL. */
static inline bool store(PyObject **slot, PyObject *value) {
    if (value) Py_XSETREF(*slot, value);
    return value != NULL;
}

static inline bool append(PyObject *list, PyObject *item) {
    bool done = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return done;
}

/* ---- Characters ---- */

/* A string as far as `end`, past which it reads as NULs. */
typedef struct {
    PyObject *text;
    const void *data;
    int width;
    Py_ssize_t end;
} Window;

/* Sets `*at` to `start`. */
static inline bool open_window(Window *window, Py_ssize_t *at, PyObject *text, PyObject *start, PyObject *end) {
    if (!is_str(text) || !start || !end || !read_offset(start, at) || !read_offset(end, &window->end)) return false;
    *window = (Window){text, PyUnicode_DATA(text), PyUnicode_KIND(text), window->end};
    return 0 <= *at && *at <= window->end && window->end <= PyUnicode_GET_LENGTH(text);
}

static inline Window up_to(Window window, Py_ssize_t end) {
    window.end = end;
    return window;
}

static inline Py_UCS4 peek(const Window *window, Py_ssize_t at) {
    return at < window->end ? PyUnicode_READ(window->width, window->data, at) : 0;
}

static inline PyObject *cut(const Window *window, Py_ssize_t start, Py_ssize_t end) {
    return PyUnicode_Substring(window->text, start, end);
}

/* Gives `end` if there is none. */
static inline Py_ssize_t find_char(const Window *window, char c, Py_ssize_t at, Py_ssize_t end) {
    if (window->width == PyUnicode_1BYTE_KIND && at < end) {
        const char *data = window->data, *found = memchr(data + at, c, (size_t)(end - at));
        return found ? found - data : end;
    }
    while (at < end && PyUnicode_READ(window->width, window->data, at) != (Py_UCS4)c) at++;
    return Py_MIN(at, end);
}

static inline bool has_char(const Window *window, char c, Py_ssize_t at, Py_ssize_t end) {
    return find_char(window, c, at, end) < end;
}

static inline bool starts_with(const Window *window, Py_ssize_t at, const char *mark) {
    while (*mark && peek(window, at++) == (Py_UCS4)*mark) mark++;
    return !*mark;
}

/* Gives the window's end if there is none. */
static inline Py_ssize_t find_mark(const Window *window, const char *mark, Py_ssize_t at) {
    while ((at = find_char(window, *mark, at, window->end)) < window->end && !starts_with(window, at, mark)) at++;
    return at;
}

/* Whether the characters from `start` to `end` stand at `at` too. */
static inline bool repeats(const Window *window, Py_ssize_t at, Py_ssize_t start, Py_ssize_t end) {
    const char *data = window->data;
    return end - start <= window->end - at &&
           memcmp(data + at * window->width, data + start * window->width, (size_t)(end - start) * window->width) == 0;
}

static inline Py_ssize_t after_blanks(const Window *window, Py_ssize_t at) {
    for (Py_UCS4 c; (c = peek(window, at)) == ' ' || (c >= '\t' && c <= '\r');) at++;
    return at;
}

/* ---- Tags ---- */

typedef struct {
    Py_ssize_t name, name_end, value, end; /* `end` is after the closing quote */
} Attribute;

typedef struct {
    Py_ssize_t start, name_end, end;
    Py_ssize_t next; /* where the next `<` stands */
    bool has_attributes, is_empty;
} StartTag;

/* Gives `at` if no name starts there. */
Py_ssize_t after_name(const Window *window, Py_ssize_t at);
/* Reads the one that follows `attribute->end`, and leaves that as it is if there is none. */
bool next_attribute(const Window *window, Attribute *attribute);
bool read_start_tag(const Window *window, Py_ssize_t start, StartTag *tag);
/* Gives 0 unless the end tag of this start tag stands at `at`. */
Py_ssize_t after_end_tag(const Window *window, Py_ssize_t at, const StartTag *tag);

/* For a list of nodes. If it declines, it may have sorted a part. */
bool sort_by_name(PyObject *list);

#endif
