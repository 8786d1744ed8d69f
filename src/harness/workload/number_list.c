#include "harness/workload/number_list.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct range {
    double first, last;
    double step; /* a factor if `geometric` */
    bool geometric;
};

bool number_list_add(struct number_list *list, double value) {
    size_t place = 0;
    while (place < list->count && list->values[place] < value)
        place++;
    if (place < list->count && list->values[place] == value)
        return true;
    if (list->count == MAX_AXIS_VALUES)
        return false;
    memmove(list->values + place + 1, list->values + place, (list->count - place) * sizeof value);
    list->values[place] = value;
    list->count++;
    return true;
}

/* 0.1 + 0.2 must be the 0.3 that someone else types, and must survive being saved as text. */
static double tidy(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", value);
    return strtod(digits, NULL) + 0.0; /* and -0 is 0 */
}

static bool read_number(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text)
        return false;
    if (tolower((unsigned char)*end) == 'k') {
        *value *= 1000;
        end++;
    }
    *value = tidy(*value);
    return end[strspn(end, " ")] == '\0' && isfinite(*value);
}

/* Ends `text` at `separator`, and returns what followed it; NULL if there is none. */
static char *cut_at(char *text, const char *separator) {
    char *found = strstr(text, separator);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(separator);
}

static bool read_range(char *item, bool whole, struct range *range) {
    char *last = cut_at(item, "..");
    char *step = last ? cut_at(last, ":") : NULL;
    range->geometric = step ? *step == 'x' : whole;
    range->step = whole ? 2 : 0.1;
    return read_number(item, &range->first) && read_number(last ? last : item, &range->last) &&
           (!step || read_number(step + range->geometric, &range->step));
}

static bool check_value(double value, const struct number_rule *rule, struct failure *failure) {
    if (value < rule->min || value > rule->max || (rule->whole && value != floor(value)))
        return fail_usage(failure, "%s: %.12g is not a %snumber from %.12g to %.12g", rule->option,
                          value, rule->whole ? "whole " : "", rule->min, rule->max);
    return true;
}

static bool add_range(struct number_list *list, struct range range, bool whole) {
    for (int index = 0; index <= MAX_AXIS_VALUES; index++) {
        double value = range.geometric ? range.first * pow(range.step, index)
                                       : range.first + range.step * index;
        value = whole ? round(value) : tidy(value);
        if (value >= range.last)
            return number_list_add(list, range.last);
        if (!number_list_add(list, value))
            return false;
    }
    return false;
}

static bool add_item(struct number_list *list, const char *text, int length,
                     const struct number_rule *rule, struct failure *failure) {
    char item[128];
    struct range range;
    if (snprintf(item, sizeof item, "%.*s", length, text) >= (int)sizeof item ||
        !read_range(item, rule->whole, &range))
        return fail_usage(failure, "%s: '%.*s' is neither a number nor a range such as %s",
                          rule->option, length, text, rule->whole ? "100..8000" : "0.5..0.9");
    if (rule->whole && text[0] == '0' && isdigit((unsigned char)text[1]))
        return fail_usage(failure, "%s: commas separate values, so write 32000 or 32k, not 32,000",
                          rule->option);
    if (!check_value(range.first, rule, failure) || !check_value(range.last, rule, failure))
        return false;
    if (range.first > range.last || range.step <= (range.geometric ? 1 : 0))
        return fail_usage(failure, "%s: the range '%.*s' does not rise", rule->option, length,
                          text);
    return add_range(list, range, rule->whole) ||
           fail_usage(failure, "%s: more than %d values", rule->option, MAX_AXIS_VALUES);
}

bool number_list_parse(struct number_list *list, const char *text, const struct number_rule *rule,
                       struct failure *failure) {
    for (;;) {
        size_t length = strcspn(text, ",");
        if (!add_item(list, text, (int)length, rule, failure))
            return false;
        if (text[length] == '\0')
            return true;
        text += length + 1;
    }
}
