#include "harness/model/parse.h"

#include "core/parameters.h"
#include "harness/util/text.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* 0.1 + 0.2 must be the 0.3 that someone else types, and must survive being saved as text. */
static double tidy(double number) {
    return strtod(format_text("%.12g", number), NULL) + 0.0; /* and -0 is 0 */
}

bool parse_number(const char *option, const char *text, struct range allowed, bool whole,
                  double *number, struct failure *failure) {
    char *end = NULL;
    *number = strtod(text, &end);
    bool is_in_thousands = end != text && g_ascii_tolower(*end) == 'k';
    *number = tidy(*number * (is_in_thousands ? 1000 : 1));
    if (end == text || end[is_in_thousands + strspn(end + is_in_thousands, " ")])
        return fail_usage(failure, "%s: '%s' is not a number", option, printable(text));
    if (!(*number >= allowed.low && *number <= allowed.high) ||
        (whole && *number != floor(*number)))
        return fail_usage(failure, "%s: %.12g is not a %snumber from %.12g to %.12g", option,
                          *number, whole ? "whole " : "", allowed.low, allowed.high);
    return true;
}

void add_value(struct values *values, struct value value) {
    size_t place = values->count;
    for (size_t i = values->count; i-- > 0;) {
        int order = order_values(value, values->items[i]);
        if (order == 0)
            return;
        place = order < 0 && !value.name ? i : place;
    }
    APPEND(*values, value);
    memmove(values->items + place + 1, values->items + place,
            (values->count - 1 - place) * sizeof value);
    values->items[place] = value;
}

struct names split_list(const char *text) {
    struct names parts = split_text(g_strdelimit(format_text("%s", text), " ", ','), ",");
    struct names words = {0};
    FOR_EACH (part, parts)
        if (**part)
            APPEND(words, *part);
    return words.count ? words : parts;
}

static const char *option_of(const struct axis *axis) { return format_text("--%s", axis->option); }

static bool parse_axis_number(const struct axis *axis, const char *text, double *number,
                              struct failure *failure) {
    if (!parse_number(option_of(axis), text, axis_range(axis), axis->type == TYPE_WHOLE, number,
                      failure))
        return false;
    const struct tkp_parameter *parameter =
        axis->parameter ? tkp_find_parameter(axis->parameter) : NULL;
    return !parameter || tkp_parameter_accepts(parameter, *number) ||
           fail_usage(failure, "%s must be %s", option_of(axis), parameter->valid);
}

static bool add_choices(const struct axis *axis, const char *word, struct values *values,
                        struct failure *failure) {
    const char *name = g_strdelimit(keep(g_ascii_strdown(word, -1)), "-", '_'); /* Top-K */
    name = axis->in_full ? axis->in_full(name) : name;
    bool found = false;
    for (int index = 0; axis->choices[index]; index++) {
        bool is_offered = axis != &axes[AXIS_job] || index != JOB_LIMIT;
        if (is_offered && (same_text(name, axis->choices[index]) || same_text(name, "all"))) {
            add_value(values, (struct value){.number = index});
            found = true;
        }
    }
    return found || fail_usage(failure, "--%s: unknown value '%s'; it takes: %s", axis->option,
                               printable(word), axis->help);
}

static bool add_range(const struct axis *axis, const char *word, struct values *values,
                      struct failure *failure) {
    struct names ends = split_text(word, "..");
    struct value range = {0};
    if (ends.count != 2)
        return fail_usage(failure, "--%s: '%s' is not a range such as -10..10", axis->option,
                          printable(word));
    if (!parse_axis_number(axis, ends.items[0], &range.number, failure) ||
        !parse_axis_number(axis, ends.items[1], &range.high, failure))
        return false;
    if ((float)range.number >= (float)range.high)
        return fail_usage(failure, "--%s: %s does not rise", axis->option, word);
    add_value(values, range);
    return true;
}

/* A number, or FIRST..LAST with an optional :STEP or :xFACTOR. */
static bool add_numbers(const struct axis *axis, const char *word, struct values *values,
                        struct failure *failure) {
    bool whole = axis->type == TYPE_WHOLE;
    struct names parts = split_text(word, ":");
    struct names ends = split_text(parts.items[0], "..");
    bool has_step = parts.count > 1;
    bool is_factor = has_step ? *LAST(parts) == 'x' : whole;
    double first = 0;
    double last = 0;
    double step = whole ? 2 : 0.1;
    if (ends.count > 2 || parts.count > ends.count)
        return fail_usage(failure, "--%s: '%s' is neither a number nor a range such as %s",
                          axis->option, printable(word), whole ? "100..8000" : "0.5..0.9");
    if (!parse_axis_number(axis, ends.items[0], &first, failure) ||
        !parse_axis_number(axis, LAST(ends), &last, failure) ||
        (has_step && !parse_number(option_of(axis), LAST(parts) + is_factor,
                                   (struct range){-1e30, 1e30}, false, &step, failure)))
        return false;
    if (first > last || step <= is_factor || (is_factor && first == 0 && last > 0))
        return fail_usage(failure, "--%s: the range '%s' does not rise", axis->option, word);
    for (int index = 0; index <= MAX_AXIS_VALUES; index++) {
        double number = is_factor ? first * pow(step, index) : first + step * index;
        number = fmin(whole ? round(number) : tidy(number), last);
        add_value(values, (struct value){.number = number});
        if (number == last)
            return true;
    }
    return fail_usage(failure, "--%s: more than %d values", axis->option, MAX_AXIS_VALUES);
}

/* 32,000 is no list, and 128,256 far likelier means one real vocabulary than two tiny ones. */
static bool check_commas(const struct axis *axis, const char *text, struct failure *failure) {
    bool is_vocab = axis == &axes[AXIS_vocab];
    const char *pattern = is_vocab ? "(^|[,.])\\d{1,3},\\d{3}($|[,.])|(^|,)0\\d" : "(^|,)0\\d";
    return axis->type != TYPE_WHOLE || !g_regex_match_simple(pattern, printable(text), 0, 0) ||
           fail_usage(failure, "--%s: commas separate values, so write 32000 or 128256, not '%s'%s",
                      axis->option, printable(text),
                      is_vocab ? "; for sizes under 1000, repeat the option" : "");
}

bool parse_values(const struct axis *axis, const char *text, struct values *values,
                  struct failure *failure) {
    if (!check_commas(axis, text, failure))
        return false;
    bool is_number = is_numeric(axis);
    /* A space must not split a number such as 32 000. */
    struct names words = is_number ? split_text(text, ",") : split_list(text);
    FOR_EACH (word, words) {
        if (!(is_number                  ? add_numbers
              : axis->type == TYPE_RANGE ? add_range
                                         : add_choices)(axis, *word, values, failure))
            return false;
        if (values->count > MAX_AXIS_VALUES)
            return fail_usage(failure, "--%s: more than %d values", axis->option, MAX_AXIS_VALUES);
    }
    return true;
}

/* "buckets=64", or a bare instruction set. */
static const struct axis *parse_setting(const char *text, struct cell *cell,
                                        struct failure *failure) {
    struct names sides = split_text(text, "=");
    if (sides.count == 1) {
        cell->own_isa = keep(g_ascii_strdown(text, -1));
        return &axes[AXIS_own_isa];
    }
    const char *option = g_strdelimit(format_text("%s", sides.items[0]), "_", '-');
    struct names offered = {0};
    APPEND(offered, "an instruction set");
    FOR_EACH_AXIS_IN (axis, setting_axes() & axes_that_apply(cell)) {
        APPEND(offered, axis->option);
        struct values values = {0};
        if (sides.count > 2 || !same_text(option, axis->option))
            continue;
        if (!parse_values(axis, LAST(sides), &values, failure))
            return NULL;
        if (values.count != 1) {
            fail_usage(failure, "'%s' takes one value; --%s takes a list", printable(text), option);
            return NULL;
        }
        cell_set(cell, axis, values.items[0]);
        return axis;
    }
    fail_usage(failure, "%s has no setting '%s'; it takes %s", printable(cell->contender),
               printable(text), join_text(", ", offered));
    return NULL;
}

bool parse_contender(const char *title, struct cell *cell, axis_set *carried,
                     struct failure *failure) {
    struct names parts = split_text(title, ":");
    axis_set found = AXIS_BIT(contender);
    cell->contender = parts.items[0];
    for (size_t i = 1; i < parts.count; i++) {
        const struct axis *axis = parse_setting(parts.items[i], cell, failure);
        if (!axis)
            return false;
        found |= axis_bit(axis);
    }
    if (carried)
        *carried = found;
    return true;
}
