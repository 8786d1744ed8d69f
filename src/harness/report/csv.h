/* Every cell of a sweep as a line of CSV. */
#ifndef HARNESS_CSV_H
#define HARNESS_CSV_H

#include "harness/results/results.h"

#include <stdio.h>

void print_csv_header(FILE *stream);
void print_csv_rows(const struct results *results, FILE *stream);

#endif
