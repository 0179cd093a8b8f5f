/* Twins for fidelity/syntax/stretches.py. */

#include "../tree/words.h"

/* The arguments `text, start, end`. */
static bool read_arguments(Chars *text, Py_ssize_t *start, PyObject *const *arguments) {
    return read_stretch(text, start, arguments[0], arguments[1], arguments[2]);
}

static PyObject *placed(const Chars *text, Py_ssize_t start, Py_ssize_t end) {
    return TUPLE(cut(text, start, end), INT(start), INT(end));
}

static PyObject *placed_lines(PyObject *const *arguments) {
    Chars text;
    Py_ssize_t start, stop;
    if (!read_arguments(&text, &start, arguments)) return DECLINED;
    PyObject *lines = PyList_New(0);
    for (; lines && start <= text.end; start = stop + 1) {
        stop = find_char(&text, '\n', start, text.end);
        if (!append(lines, placed(&text, start, stop))) Py_CLEAR(lines);
    }
    return lines;
}

static PyObject *placed_words(PyObject *const *arguments) {
    Chars text;
    Py_ssize_t start, stop;
    if (!read_arguments(&text, &start, arguments)) return DECLINED;
    PyObject *words = PyList_New(0);
    for (; words && start < text.end; start = stop + 1) {
        for (stop = start; stop < text.end && !is_space_at(&text, stop);) stop++;
        if (stop > start && !append(words, placed(&text, start, stop))) Py_CLEAR(words);
    }
    return words;
}

static PyObject *trimmed(PyObject *const *arguments) {
    Chars text;
    Py_ssize_t start;
    if (!read_arguments(&text, &start, arguments)) return DECLINED;
    start = start_of_ink(&text, start);
    return TUPLE(cut(&text, start, end_of_ink(&text, start, text.end)), INT(start));
}

static PyObject *trimmed_end(PyObject *const *arguments) {
    Chars text;
    Py_ssize_t start;
    return read_arguments(&text, &start, arguments) ? INT(end_of_ink(&text, start, text.end)) : DECLINED;
}

static PyObject *squeezed(PyObject *const *arguments) {
    Words words;
    return is_ascii(arguments[0]) && count_words(&words, arguments[0]) ? folded(arguments[0], &words) : DECLINED;
}

const TwinSpec stretches_twins[] = {
    {"placed_lines(text, start, end)", placed_lines},
    {"placed_words(text, start, end)", placed_words},
    {"squeezed(text)", squeezed},
    {"trimmed(text, start, end)", trimmed},
    {"trimmed_end(text, start, end)", trimmed_end},
    {0},
};
