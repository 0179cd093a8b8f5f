/* A pattern as fidelity/syntax/patterns/programs.py translates it, and the machine that runs it. */

#ifndef FIDELITY_PATTERNS_H
#define FIDELITY_PATTERNS_H

#include "../native.h"

enum { MOST_GROUPS = 40, MOST_LEVELS = 40 };
/* The items of a `Program`. */
enum { CODE, CLASSES, GROUP_NAMES, GROUP_NUMBERS, PROGRAM_SIZE };

typedef enum { AT_THE_START, THE_WHOLE, ANYWHERE } Anchor;

typedef struct {
    PyObject *program, *text;
    Py_ssize_t start, end;
    bool must_advance; /* an empty match at `start` does not count */
} Search;

typedef struct {
    int last_group;
    Py_ssize_t marks[2 * MOST_GROUPS]; /* each group's start and end, or -1 */
} Found;

/* With the whole match, which is group 0. */
static inline Py_ssize_t group_count(PyObject *program) {
    return PyTuple_GET_SIZE(PyTuple_GET_ITEM(program, GROUP_NAMES));
}

int prepare_patterns(void);
/* Whether it has the right shape, and each number in it is within its bounds. */
bool is_sound_program(PyObject *program);
/* 1 for a match, 0 for none, and -1 on an error. */
int find_match(const Search *search, Anchor anchor, Found *found);

#endif
