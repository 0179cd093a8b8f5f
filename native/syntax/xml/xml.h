/* What the twins for fidelity/syntax/xml/ share. */

#ifndef FIDELITY_XML_H
#define FIDELITY_XML_H

#include "../../tree/nodes.h"

enum {
    ELEMENT_TAG, ELEMENT_NAME, ELEMENT_START, ELEMENT_INNER_START, ELEMENT_INNER_END, ELEMENT_END, ELEMENT_TEXT,
    ELEMENT_TAIL, ELEMENT_SCOPE, ELEMENT_NAMESPACE, ELEMENT_ATTRIBUTES, ELEMENT_CHILDREN,
};
enum { FOLDED_DEPTH, FOLDED_READER };
enum { SCOPE_DEFAULT, SCOPE_KEY };

#define ELEMENT(element, slot) SLOT(element, element_layout, ELEMENT_##slot)

/* ---- Tags, as the patterns of tags.py find them ---- */

static inline Py_ssize_t after_blanks(const Chars *chars, Py_ssize_t at) {
    for (Py_UCS4 c; (c = char_at(chars, at)) == ' ' || (c >= '\t' && c <= '\r');) at++;
    return at;
}

typedef struct {
    Py_ssize_t name, name_end, value, end; /* `end` is after the closing quote */
} Attribute;

typedef struct {
    Py_ssize_t start, name_end, end;
    Py_ssize_t next; /* where the next `<` stands */
    bool has_attributes, is_empty;
} StartTag;

/* Gives `at` if no name starts there. */
Py_ssize_t after_name(const Chars *chars, Py_ssize_t at);
/* Reads the one that follows `attribute->end`, and leaves that as it is if there is none. */
bool next_attribute(const Chars *chars, Attribute *attribute);
bool read_start_tag(const Chars *chars, Py_ssize_t start, StartTag *tag);
/* Gives 0 unless the end tag of this start tag stands at `at`. */
Py_ssize_t after_end_tag(const Chars *chars, Py_ssize_t at, const StartTag *tag);
/* The start tag of an element that has been read. */
bool open_start_tag(Chars *tag, Py_ssize_t *start, PyObject *text, PyObject *element);
/* Whether a sound start tag ends after this attribute. */
bool is_last(const Chars *tag, const Attribute *attribute);

/* ---- Nodes ---- */

/* The class that `leaf` gives, or NULL. */
PyTypeObject *class_of_leaf(PyObject *text);
/* For a list of nodes. If it declines, it may have sorted a part. */
bool sort_by_name(PyObject *list);

#endif
