/* The twin for fidelity/syntax/xml/tags.py, and what stands for its patterns. */

#include "xml.h"

static inline bool starts_name(Py_UCS4 c) { return (c | 0x20) - 'a' < 26 || c == '_' || c == ':' || c > 0xbf; }

Py_ssize_t after_name(const Chars *chars, Py_ssize_t at) {
    Py_UCS4 c = char_at(chars, at);
    if (!starts_name(c)) return at;
    while (starts_name(c) || is_digit(c) || c == '-' || c == '.' || c > 0xb6) c = char_at(chars, ++at);
    return at;
}

bool next_attribute(const Chars *chars, Attribute *attribute) {
    Py_ssize_t name = after_blanks(chars, attribute->end), name_end = after_name(chars, name);
    if (name == attribute->end || name == name_end) return false;
    Py_ssize_t at = after_blanks(chars, name_end);
    if (char_at(chars, at) != '=') return false;
    at = after_blanks(chars, at + 1);
    Py_UCS4 quote = char_at(chars, at);
    if (quote != '"' && quote != '\'') return false;
    Py_ssize_t close = find_char(chars, quote, at + 1, chars->end);
    if (close == chars->end) return false;
    *attribute = (Attribute){name, name_end, at + 1, close + 1};
    return true;
}

bool read_start_tag(const Chars *whole, Py_ssize_t start, StartTag *tag) {
    Chars chars = up_to(*whole, find_char(whole, '<', start + 1, whole->end));
    Py_ssize_t name_end = after_name(&chars, start + 1);
    Attribute last = {.end = name_end};
    while (next_attribute(&chars, &last)) continue;
    Py_ssize_t at = after_blanks(&chars, last.end);
    bool is_empty = char_at(&chars, at) == '/';
    *tag = (StartTag){start, name_end, at + is_empty + 1, chars.end, last.end > name_end, is_empty};
    return name_end > start + 1 && char_at(&chars, at + is_empty) == '>';
}

Py_ssize_t after_end_tag(const Chars *chars, Py_ssize_t at, const StartTag *tag) {
    if (!starts_with(chars, at, "</") || !repeats(chars, at + 2, tag->start + 1, tag->name_end)) return 0;
    at = after_blanks(chars, at + 1 + tag->name_end - tag->start);
    return char_at(chars, at) == '>' ? at + 1 : 0;
}

bool open_start_tag(Chars *chars, Py_ssize_t *start, PyObject *text, PyObject *element) {
    return is_instance(element, &element_layout) &&
           read_stretch(chars, start, text, ELEMENT(element, START), ELEMENT(element, INNER_START));
}

bool is_last(const Chars *tag, const Attribute *attribute) {
    Py_ssize_t at = after_blanks(tag, attribute->end);
    return starts_with(tag, at, ">") ? at + 1 == tag->end : starts_with(tag, at, "/>") && at + 2 == tag->end;
}

static PyObject *located_attributes(PyObject *const *arguments) {
    Chars tag;
    Py_ssize_t start, position = 0;
    if (!open_start_tag(&tag, &start, arguments[0], arguments[1])) return DECLINED;
    PyObject *attributes = HELD(ELEMENT(arguments[1], ATTRIBUTES)), *name, *value;
    PyObject *located = is_dict(attributes) ? PyList_New(0) : NULL;
    Attribute each = {.end = after_name(&tag, start + 1)};
    while (located && PyDict_Next(attributes, &position, &name, &value)) {
        if (!is_str(name) || !next_attribute(&tag, &each) || starts_with(&tag, each.name, "xmlns")) {
            Py_CLEAR(located);
            break;
        }
        PyObject *attribute = TUPLE(HELD(name), HELD(value)), *written = cut(&tag, each.name, each.name_end);
        if (!append(located, TUPLE(attribute, written, INT(each.name), INT(each.value), INT(each.end))))
            Py_CLEAR(located);
    }
    if (!is_last(&tag, &each)) Py_CLEAR(located);
    Py_XDECREF(attributes);
    return located;
}

const TwinSpec tags_twins[] = {{"located_attributes(text, element)", located_attributes}, {0}};
