#include "harness/util/text.h"

#include <glib.h>
#include <math.h>

char *vformat_text(const char *format, va_list arguments) {
    return keep(g_strdup_vprintf(format, arguments));
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    return text;
}

char *printable(const char *text) {
    GString *clean = g_string_new("");
    for (const char *at = keep(g_utf8_make_valid(text, -1)); *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(clean, g_unichar_iscntrl(character) ? '?' : character);
    }
    return keep(g_string_free(clean, FALSE));
}

const char *shell_word(const char *text) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%";
    return *text && !text[strspn(text, plain)] ? text : keep(g_shell_quote(text));
}

const char *join_text(const char *separator, struct names parts) {
    GString *joined = g_string_new("");
    FOR_EACH (part, parts)
        if (*part && **part)
            g_string_append_printf(joined, "%s%s", joined->len ? separator : "", *part);
    return keep(g_string_free(joined, FALSE));
}

struct names split_text(const char *text, const char *separator) {
    struct names parts = {0};
    for (char **part = keep(g_strsplit(text, separator, -1)); *part; part++)
        APPEND(parts, keep(*part));
    if (parts.count == 0)
        APPEND(parts, "");
    return parts;
}

bool has_name(struct names names, const char *name) {
    FOR_EACH (known, names)
        if (same_text(*known, name))
            return true;
    return false;
}

void add_name(struct names *names, const char *name) {
    if (!has_name(*names, name))
        APPEND(*names, name);
}

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length >= strlen(suffix) &&
           g_ascii_strcasecmp(text + length - strlen(suffix), suffix) == 0;
}

static const char *with_commas(double number, int decimals, const char *unit) {
    GString *text = g_string_new("");
    g_string_printf(text, fabs(number) < 1e15 ? "%.*f%s" : "%.*e%s", decimals, number, unit);
    for (gssize at = (gssize)strspn(text->str, G_CSET_DIGITS) - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return keep(g_string_free(text, FALSE));
}

/* Enough for three digits. */
static int decimals_for(double number) { return number < 9.995 ? 2 : number < 99.95 ? 1 : 0; }

const char *number_text(double number) {
    bool is_count = number == floor(number) && number < 1e15;
    return is_count ? with_commas(number, 0, "") : format_text("%.12g", number);
}

const char *time_text(double microseconds) {
    return with_commas(microseconds, decimals_for(microseconds), " µs");
}

const char *ratio_text(double ratio) {
    return isnan(ratio) ? "" : with_commas(ratio, ratio < 0.1 ? 3 : decimals_for(ratio), "×");
}

const char *percent_text(double fraction) {
    return with_commas(100 * fraction, fraction < 0.0995 ? 1 : 0, "%");
}
