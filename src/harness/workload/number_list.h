/* Lists and ranges of numbers as people type them: 1,40,100..8000 */
#ifndef HARNESS_NUMBER_LIST_H
#define HARNESS_NUMBER_LIST_H

#include "harness/support/failure.h"

#include <stddef.h>

enum { MAX_AXIS_VALUES = 256 };

struct number_list {
    size_t count;
    double values[MAX_AXIS_VALUES]; /* ascending, each once */
};

struct number_rule {
    const char *option; /* for messages, such as "--k" */
    double min, max;
    bool whole;
};

/* Adds the values of `text` to the list. A range A..B includes both ends and doubles (whole
 * numbers) or steps by 0.1; A..B:S steps by S, and A..B:xF by a factor. 32k is 32,000. */
bool number_list_parse(struct number_list *list, const char *text, const struct number_rule *rule,
                       struct failure *failure);

/* False if the list is full. */
bool number_list_add(struct number_list *list, double value);

#endif
