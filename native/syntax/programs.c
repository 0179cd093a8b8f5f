/* Runs the programs of fidelity/syntax/patterns/programs.py, which says what each step does. */

#include "patterns.h"

/* `Do`, in its order. */
enum { DONE, FAIL, ONE, SPAN, GREEDY, AHEAD, BEHIND, EDGE, BACK, SAME, MARK, ENTER, CUT, REWIND, GUARD, CHOICE, JUMP };

typedef struct {
    int operation, class, first, second;
} Step;

typedef struct {
    unsigned char has[256];
    int only_other; /* the one character below 256 that it lacks, or -1 */
    int is_negated, categories;
    Py_UCS4 ranges[]; /* with the two above, for the characters from 256 on */
} Class;

/* Where to go on after a failure: at each position down to the floor. */
typedef struct {
    const Step *step;
    Py_ssize_t position, floor;
    int marked;
} Choice;

typedef struct {
    Chars text;
    PyObject *const *classes;
    Py_ssize_t room;
    Choice *choices, first_choices[64];
} Machine;

static bool is_sound_step(const Step *step, Py_ssize_t index, Py_ssize_t count, PyObject *program) {
    if (step->class < 0 || step->class >= PyTuple_GET_SIZE(PyTuple_GET_ITEM(program, CLASSES))) return false;
    if (step->operation >= GUARD) return step->first >= -index && step->first < count - index;
    if (step->first < 0 || step->second < 0) return false;
    if (step->operation >= ENTER) return step->first < MOST_LEVELS;
    return step->operation < SAME || step->first < 2 * group_count(program);
}

bool is_sound_program(PyObject *program) {
    if (!PyTuple_Check(program) || PyTuple_GET_SIZE(program) != PROGRAM_SIZE) return false;
    PyObject *code = PyTuple_GET_ITEM(program, CODE), *classes = PyTuple_GET_ITEM(program, CLASSES);
    if (!PyBytes_Check(code) || !PyTuple_Check(classes) || !PyDict_Check(PyTuple_GET_ITEM(program, GROUP_NUMBERS)) ||
        !PyTuple_Check(PyTuple_GET_ITEM(program, GROUP_NAMES)) || !group_count(program) ||
        group_count(program) > MOST_GROUPS)
        return false;
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(classes); index++) {
        PyObject *class = PyTuple_GET_ITEM(classes, index);
        if (!PyBytes_Check(class) || PyBytes_GET_SIZE(class) < (Py_ssize_t)sizeof(Class)) return false;
    }
    const Step *steps = (const Step *)PyBytes_AS_STRING(code);
    Py_ssize_t count = PyBytes_GET_SIZE(code) / (Py_ssize_t)sizeof(Step);
    for (Py_ssize_t index = 0; index < count; index++)
        if (!is_sound_step(&steps[index], index, count, program)) return false;
    return count && steps[count - 1].operation == DONE;
}

static bool has_wide(PyObject *bytes, Py_UCS4 c) {
    const Class *class = (const Class *)PyBytes_AS_STRING(bytes);
    int wanted = class->categories; /* two bits each: for those that are so, and for those that are not */
    bool has = (wanted & 3 && wanted & (Py_UNICODE_ISDECIMAL(c) ? 1 : 2)) ||
               (wanted & 12 && wanted & (Py_UNICODE_ISSPACE(c) ? 4 : 8)) ||
               (wanted & 48 && wanted & (Py_UNICODE_ISALNUM(c) ? 16 : 32));
    size_t count = ((size_t)PyBytes_GET_SIZE(bytes) - sizeof(Class)) / sizeof(Py_UCS4);
    for (size_t index = 1; !has && index < count; index += 2)
        has = class->ranges[index - 1] <= c && c <= class->ranges[index];
    return has != (class->is_negated != 0);
}

static inline bool has_at(const Machine *machine, int width, int class, Py_ssize_t position) {
    if ((size_t)position >= (size_t)machine->text.end) return false;
    Py_UCS4 c = PyUnicode_READ(width, machine->text.data, position);
    PyObject *bytes = machine->classes[class];
    return c < 256 ? PyBytes_AS_STRING(bytes)[c] : has_wide(bytes, c);
}

static inline Py_ssize_t after_span(const Machine *machine, int width, int class, Py_ssize_t position,
                                    Py_ssize_t limit) {
    PyObject *bytes = machine->classes[class];
    const Class *table = (const Class *)PyBytes_AS_STRING(bytes);
    if (width == PyUnicode_2BYTE_KIND) {
        const Py_UCS2 *data = machine->text.data;
        for (; position < limit; position++)
            if (!(data[position] < 256 ? table->has[data[position]] : has_wide(bytes, data[position]))) break;
        return position;
    }
    if (width == PyUnicode_4BYTE_KIND) {
        while (position < limit && has_at(machine, width, class, position)) position++;
        return position;
    }
    const unsigned char *data = machine->text.data;
    if (table->only_other >= 0) {
        const unsigned char *other = memchr(data + position, table->only_other, (size_t)(limit - position));
        return other ? other - data : limit;
    }
    while (position < limit && table->has[data[position]]) position++;
    return position;
}

static bool make_room(Machine *machine) {
    Choice *choices = PyMem_New(Choice, 2 * (size_t)machine->room);
    if (!choices) {
        PyErr_NoMemory();
        return false;
    }
    memcpy(choices, machine->choices, (size_t)machine->room * sizeof(Choice));
    if (machine->choices != machine->first_choices) PyMem_Free(machine->choices);
    machine->choices = choices;
    machine->room *= 2;
    return true;
}

/* Tries the steps at one position. A match must end at `least_end` or later. */
static inline Py_ALWAYS_INLINE int run(Machine *machine, int width, const Step *next, Py_ssize_t position,
                                       Py_ssize_t least_end, Found *found) {
    struct { Py_ssize_t height, position; } levels[MOST_LEVELS];
    int trail[2 * MOST_GROUPS], marked = 0; /* the marks that were set, in their order */
    Py_ssize_t height = 0, floor, limit;
    Py_ssize_t *marks = found->marks;
    for (unsigned failures = 0;;) {
        const Step *step = next++;
        switch (step->operation) {
        case ONE:
            if (!has_at(machine, width, step->class, position++)) break;
            continue;
        case SPAN:
        case GREEDY:
            floor = position + step->first;
            limit = step->second ? Py_MIN(position + step->second, machine->text.end) : machine->text.end;
            position = after_span(machine, width, step->class, position, limit);
            if (position < floor) break;
            if (step->operation == SPAN || position == floor) continue;
            if (height == machine->room && !make_room(machine)) return -1;
            machine->choices[height++] = (Choice){next, position - 1, floor, marked};
            continue;
        case CHOICE:
            if (height == machine->room && !make_room(machine)) return -1;
            machine->choices[height++] = (Choice){step + step->first, position, position, marked};
            continue;
        case GUARD:
            if (!has_at(machine, width, step->class, position)) next = step + step->first;
            continue;
        case JUMP:
            next = step + step->first;
            continue;
        case AHEAD:
            if (has_at(machine, width, step->class, position) != step->first) break;
            continue;
        case BEHIND:
            if (has_at(machine, width, step->class, position - 1) != step->first) break;
            continue;
        case EDGE:
            if (has_at(machine, width, step->class, position - 1) == has_at(machine, width, step->class, position))
                break;
            continue;
        case BACK:
            if ((position -= step->first) < 0) break;
            continue;
        case SAME: {
            Py_ssize_t start = marks[step->first & ~1], length = marks[step->first | 1] - start;
            if (start < 0 || length < 0 || !repeats(&machine->text, position, start, start + length)) break;
            position += length;
            continue;
        }
        case MARK:
            if (marked == COUNT(trail)) break;
            trail[marked++] = step->first;
            marks[step->first] = position;
            continue;
        case ENTER:
            levels[step->first].height = height;
            levels[step->first].position = position;
            continue;
        case REWIND:
            position = levels[step->first].position;
            height = levels[step->first].height;
            continue;
        case CUT:
            height = levels[step->first].height;
            continue;
        case DONE:
            if (position < least_end) break;
            marks[1] = position;
            found->last_group = marked ? trail[marked - 1] / 2 : 0;
            return 1;
        }
        /* The step has failed, so go back to the latest choice. */
        Choice *choice = height ? &machine->choices[height - 1] : NULL;
        while (marked > (choice ? choice->marked : 0)) marks[trail[--marked]] = -1;
        if (!choice) return 0;
        if (!(++failures & 0xfffff) && PyErr_CheckSignals() < 0) return -1;
        next = choice->step;
        position = choice->position--;
        height -= position == choice->floor;
    }
}

static inline Py_ALWAYS_INLINE int run_along(Machine *machine, int width, const Search *search, Anchor anchor,
                                             Found *found) {
    const Step *steps = (const Step *)PyBytes_AS_STRING(PyTuple_GET_ITEM(search->program, CODE));
    Py_ssize_t start = search->start, least_end = anchor == THE_WHOLE ? search->end : start + search->must_advance;
    int status;
    do {
        /* The first class holds the characters at which no match starts. */
        if (anchor == ANYWHERE) start = after_span(machine, width, 0, start, search->end);
        found->marks[0] = start;
        status = run(machine, width, steps, start, least_end, found);
    } while (!status && anchor == ANYWHERE && start++ < search->end);
    return status;
}

int find_match(const Search *search, Anchor anchor, Found *found) {
    Machine machine;
    machine.text = up_to(chars_of(search->text), search->end);
    machine.classes = PySequence_Fast_ITEMS(PyTuple_GET_ITEM(search->program, CLASSES));
    machine.choices = machine.first_choices;
    machine.room = COUNT(machine.first_choices);
    for (Py_ssize_t index = 2 * group_count(search->program); index--;) found->marks[index] = -1;
    /* The usual width gets a copy of the machine for itself. */
    int width = machine.text.width;
    int status = width == PyUnicode_1BYTE_KIND ? run_along(&machine, PyUnicode_1BYTE_KIND, search, anchor, found)
                                               : run_along(&machine, width, search, anchor, found);
    if (machine.choices != machine.first_choices) PyMem_Free(machine.choices);
    return status;
}
