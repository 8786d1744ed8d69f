/* An option that takes one value for all rows, or one for each with commas between. */
#ifndef HARNESS_ROW_VALUES_H
#define HARNESS_ROW_VALUES_H

#include "harness/util/failure.h"
#include "harness/util/memory.h"

enum value_type { VALUE_REAL, VALUE_WHOLE, VALUE_UINT64, VALUE_CHOICE };

struct value_option {
    const char *name;
    enum value_type type;
    const char *const *choices;
};

/* A seed needs all 64 bits. Every other value, a choice's index included, is a `number`. */
union row_value {
    double number;
    uint64_t uint64;
};

/* Empty if the option was not given. */
struct row_values {
    LIST_OF(union row_value);
};

/* Whether all of `text` is a number, which keeps every digit. */
bool read_real(const char *text, double *number);

/* `text` may be NULL. */
bool parse_row_values(struct value_option option, const char *text, size_t rows,
                      struct row_values *values, struct failure *failure);

static inline union row_value value_for_row(struct row_values values, size_t row) {
    return values.items[values.count == 1 ? 0 : row];
}

/* `count` of `things`, such as "values", must be one or one for each row. */
bool check_row_count(const char *option, size_t count, const char *things, size_t rows,
                     struct failure *failure);

#endif
