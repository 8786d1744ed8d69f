#include "harness/report/phrases.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct phrase with_commas(double number, int decimals, const char *unit) {
    char digits[24];
    snprintf(digits, sizeof digits, fabs(number) < 1e15 ? "%.*f" : "%.*e", decimals, number);
    size_t whole = strspn(digits, "0123456789");
    struct phrase phrase = {""};
    size_t used = 0;
    for (size_t i = 0; i < whole; i++) {
        if (i > 0 && (whole - i) % 3 == 0)
            phrase.text[used++] = ',';
        phrase.text[used++] = digits[i];
    }
    snprintf(phrase.text + used, sizeof phrase.text - used, "%s%s", digits + whole, unit);
    return phrase;
}

/* Enough for three digits. */
static int decimals_for(double number) { return number < 9.995 ? 2 : number < 99.95 ? 1 : 0; }

struct phrase count_text(double count) {
    return with_commas(count, 0, "");
}

struct phrase value_text(double k_or_p) {
    if (k_or_p >= 1)
        return count_text(k_or_p);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.9g", k_or_p);
    return phrase;
}

struct phrase time_text(double microseconds) {
    return with_commas(microseconds, decimals_for(microseconds), " µs");
}

struct phrase ratio_text(double ratio) {
    return with_commas(ratio, ratio < 0.1 ? 3 : decimals_for(ratio), "×");
}

struct phrase percent_text(double fraction) {
    return with_commas(100 * fraction, fraction < 0.0995 ? 1 : 0, "%");
}
