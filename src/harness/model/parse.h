/* Values of axes as people type them. Every failure here is one of usage. */
#ifndef HARNESS_PARSE_H
#define HARNESS_PARSE_H

#include "harness/model/axis.h"
#include "harness/util/failure.h"

enum { MAX_AXIS_VALUES = 256 };

/* One number, where 32k is 32,000. `option` is for the message, such as "--cpu". */
bool parse_number(const char *option, const char *text, struct range allowed, bool whole,
                  double *number, struct failure *failure);

/* Adds a list such as "1,40,100..8000" to the values of an axis that is not of TYPE_NAME. A range
 * A..B includes both ends, and doubles (whole numbers) or steps by 0.1; A..B:S steps by S, and
 * A..B:xF by a factor. */
bool parse_values(const struct axis *axis, const char *text, struct values *values,
                  struct failure *failure);

/* The words of a list, in which commas and spaces both separate. */
struct names split_list(const char *text);

/* Adds a value unless it is there. Numbers are kept in rising order, and names as they came. */
void add_value(struct values *values, struct value value);

/* Sets the contender and the settings that it carries, from a title such as "radix:avx2" or
 * "bucket128:buckets=64". `carried`, which may be NULL, gets those settings' axes. It does not
 * check that the contender exists. */
bool parse_contender(const char *title, struct cell *cell, axis_set *carried,
                     struct failure *failure);

#endif
