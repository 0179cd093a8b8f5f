/* `hash((a, b, ...))` without the tuple. Nodes sealed in Python must get the same digests, which module.c checks. */

#ifndef FIDELITY_DIGESTS_H
#define FIDELITY_DIGESTS_H

#include "../native.h"

/* The primes of xxHash64, by which CPython hashes a tuple. */
#define PRIME_1 11400714785074694791ULL
#define PRIME_2 14029467366897019727ULL
#define PRIME_5 2870177450012600261ULL
#define INT_MODULUS ((1ULL << 61) - 1)

typedef struct {
    uint64_t state, count;
} Digest;

static inline Digest new_digest(void) { return (Digest){PRIME_5, 0}; }

static inline void add_hash(Digest *digest, Py_hash_t hash) {
    uint64_t state = digest->state + (uint64_t)hash * PRIME_2;
    digest->state = (state << 31 | state >> 33) * PRIME_1;
    digest->count++;
}

/* For a `str` or None, whose hashing cannot fail. */
static inline void add_text(Digest *digest, PyObject *text) { add_hash(digest, Py_TYPE(text)->tp_hash(text)); }

static inline void add_int(Digest *digest, Py_hash_t number) {
    Py_hash_t hash = (Py_hash_t)((number < 0 ? 0 - (uint64_t)number : (uint64_t)number) % INT_MODULUS);
    add_hash(digest, number >= 0 ? hash : hash == 1 ? -2 : -hash);
}

static inline Py_hash_t finished(Digest digest) {
    uint64_t hash = digest.state + (digest.count ^ PRIME_5 ^ 3527539);
    return hash == UINT64_MAX ? 1546275796 : (Py_hash_t)hash;
}

#endif
