/* Seeded cases for the checker. A case is a row, a few settings and a few requests with edits,
 * named VOCAB:SEED. */
#ifndef REFERENCE_CASES_H
#define REFERENCE_CASES_H

#include "reference/check/checker.h"

struct case_name {
    size_t vocab;
    uint64_t seed;
};

enum case_kind {
    CASE_SHORT,  /* every length from 1 up, in turn */
    CASE_MEDIUM, /* up to 20,000, often beside a power of two */
    CASE_REAL,   /* the vocabularies of real models, and odd ones among them */
    CASE_HUGE,   /* the largest vocabulary first, then others above a million */
};

struct case_name nth_case(enum case_kind kind, uint64_t seed, size_t index);

bool parse_case_name(const char *text, struct case_name *name);

/* False if memory runs out. */
bool run_case(struct checker *checker, struct case_name name);

#endif
