#include "harness/data/operations/row_values.h"

#include "core/name_lists.h"
#include "harness/util/text.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>

bool read_real(const char *text, double *number) {
    char *end = NULL;
    errno = 0;
    *number = strtod(text, &end);
    bool is_lost = errno == ERANGE && *number == 0; /* a temperature of 1e-999 is not greedy */
    return end != text && !*end && !is_lost;
}

/* NULL, or what the text should have been. */
static const char *read_value(struct value_option option, const char *text,
                              union row_value *value) {
    if (option.type == VALUE_REAL)
        return read_real(text, &value->number) ? NULL : "a number";
    if (option.type == VALUE_WHOLE)
        return read_real(text, &value->number) && value->number == floor(value->number)
                   ? NULL
                   : "a whole number";
    if (option.type == VALUE_UINT64) {
        guint64 whole = 0;
        bool ok = g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &whole, NULL);
        value->uint64 = whole;
        return ok ? NULL : "a whole number from 0 to 2^64 - 1";
    }
    value->number = tkp_name_index(option.choices, text);
    return value->number >= 0 ? NULL : keep(g_strjoinv(" or ", (char **)option.choices));
}

bool parse_row_values(struct value_option option, const char *text, size_t rows,
                      struct row_values *values, struct failure *failure) {
    *values = (struct row_values){0};
    if (!text)
        return true;
    struct names words = split_text(text, ",");
    FOR_EACH (word, words) {
        union row_value value = {0};
        const char *expected = read_value(option, g_strstrip((char *)*word), &value);
        if (expected)
            return fail_usage(failure, "%s: '%s' is not %s", option.name, printable(*word),
                              expected);
        APPEND(*values, value);
    }
    return check_row_count(option.name, values->count, "values", rows, failure);
}

bool check_row_count(const char *option, size_t count, const char *things, size_t rows,
                     struct failure *failure) {
    if (count == 1 || count == rows)
        return true;
    return fail_usage(failure, "%s has %zu %s; give one%s", option, count, things,
                      rows > 1 ? format_text(", or one for each of the %zu rows", rows) : "");
}
