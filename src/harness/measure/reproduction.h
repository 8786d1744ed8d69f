/* llama.cpp's published bucket-sort result, measured here. */
#ifndef HARNESS_REPRODUCTION_H
#define HARNESS_REPRODUCTION_H

#include "harness/measure/bench.h"

#include <jansson.h>
#include <stdio.h>

/* The findings, with the members that docs/reproduce.md lists; NULL on failure. */
json_t *reproduce(struct bench *bench, struct effort effort, struct failure *failure);

bool print_reproduction(const json_t *findings, FILE *stream, struct failure *failure);

#endif
