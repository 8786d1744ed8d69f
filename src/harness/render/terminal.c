/* A document as text that fits the terminal. */
#include "harness/render/document.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/ioctl.h>

enum {
    USUAL_WIDTH = 100, /* of a pipe, and the most for a paragraph */
    LEAST_WIDTH = 20,
    GAP = 2,            /* before each column */
    NARROWEST_TEXT = 14 /* text is not wrapped to less than this */
};

static int terminal_width(FILE *stream) {
    struct winsize size;
    const char *columns = getenv("COLUMNS");
    long width = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
    if (width == 0 && columns)
        width = strtol(columns, NULL, 10);
    return width > 0 ? (int)CLAMP(width, LEAST_WIDTH, G_MAXINT16) : USUAL_WIDTH;
}

static int character_width(const char *at) {
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static int text_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

/* Lines break at spaces, but not within "k = 40", "p 0.9" or "3 µs". */
static bool may_break(const char *text, const char *at) {
    if (*at != ' ' || at == text || at[-1] == '=' || at[1] == '=' || g_str_has_prefix(at, " µs"))
        return false;
    bool follows_one_letter = at - text == 1 || at[-2] == ' ';
    return !follows_one_letter || !g_ascii_isdigit(at[1]);
}

/* A word that is too long is cut if it `must_fit`; otherwise it stays whole, for pasting. */
static struct names wrap(const char *text, int width, bool must_fit) {
    struct names lines = {0};
    while (text_width(text) > width) {
        const char *end = NULL;
        const char *at = text;
        for (int used = 0; *at; at = g_utf8_next_char(at)) {
            end = may_break(text, at) ? at : end;
            used += character_width(at);
            if (used > width && at > text && (end || must_fit))
                break;
        }
        end = end ? end : at;
        APPEND(lines, keep(g_strndup(text, (size_t)(end - text))));
        text = end + strspn(end, " ");
    }
    if (*text)
        APPEND(lines, text);
    return lines;
}

static int widest(const char *const *texts, size_t count) {
    int width = 0;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, text_width(texts[i]));
    return width;
}

static int widest_word(const char *text) {
    struct names words = wrap(text, 1, false);
    return widest(words.items, words.count);
}

/* How far a column gives way: first its title wraps, then its text. Numbers never do. */
enum squeeze { UNWRAPPED, TITLE_WRAPPED, TEXT_WRAPPED, SQUEEZES };

struct fitted_column {
    struct column column;
    int widths[SQUEEZES];
    int width;
};

struct fitted_columns {
    LIST_OF(struct fitted_column);
};

static struct fitted_column measure_column(struct column column, int room) {
    const char *const *entries = column.entries.items;
    int title = widest_word(entries[0]);
    int body = widest(entries + 1, column.entries.count - 1);
    int least = column.aligns_right ? body : MIN(body, NARROWEST_TEXT);
    for (size_t row = 1; row < column.entries.count; row++)
        least = MAX(least, widest_word(entries[row]));
    int full = MAX(text_width(entries[0]), body);
    return (struct fitted_column){
        column, {full, MAX(title, body), MIN(MAX(title, least), room / 2 - GAP)}, full};
}

/* Narrows the column with most to give, for as long as the table is too wide. */
static void squeeze_columns(struct fitted_columns columns, int room) {
    FOR_EACH (column, columns)
        room -= GAP + column->width;
    for (int squeeze = TITLE_WRAPPED; squeeze < SQUEEZES && room < 0;) {
        struct fitted_column *slackest = columns.items;
        FOR_EACH (column, columns)
            if (column->width - column->widths[squeeze] >
                slackest->width - slackest->widths[squeeze])
                slackest = column;
        if (slackest->width > slackest->widths[squeeze]) {
            slackest->width--;
            room++;
        } else {
            squeeze++;
        }
    }
}

/* Wrapped lines seldom fill their column. */
static void tighten(struct fitted_column *fitted) {
    int width = 0;
    FOR_EACH (entry, fitted->column.entries) {
        struct names lines = wrap(*entry, fitted->width, true);
        width = MAX(width, widest(lines.items, lines.count));
    }
    fitted->width = width;
}

/* The titles stand at the bottom of their row, and other entries at the top. */
static void print_row(struct fitted_columns columns, size_t row, FILE *stream) {
    struct names *lines = NEW(struct names, columns.count);
    size_t height = 0;
    for (size_t i = 0; i < columns.count; i++) {
        lines[i] = wrap(columns.items[i].column.entries.items[row], columns.items[i].width, true);
        height = MAX(height, lines[i].count);
    }
    for (size_t line = 0; line < height; line++) {
        g_autoptr(GString) text = g_string_new("");
        for (size_t i = 0; i < columns.count; i++) {
            size_t index = row == 0 ? line + lines[i].count - height : line;
            const char *part = index < lines[i].count ? lines[i].items[index] : "";
            int spare = columns.items[i].width - text_width(part);
            int before = columns.items[i].column.aligns_right ? spare : 0;
            g_string_append_printf(text, "%*s%s%*s", GAP + before, "", part, spare - before, "");
        }
        fprintf(stream, "%s\n", g_strchomp(text->str));
    }
}

static void print_part(struct fitted_columns columns, int room, FILE *stream) {
    squeeze_columns(columns, room);
    FOR_EACH (column, columns)
        tighten(column);
    for (size_t row = 0; columns.count && row < columns.items[0].column.entries.count; row++)
        print_row(columns, row, stream);
}

static int total_width(struct fitted_columns columns, enum squeeze squeeze) {
    int width = 0;
    FOR_EACH (column, columns)
        width += GAP + column->widths[squeeze];
    return width;
}

static void print_wrapped(const char *text, int width, FILE *stream) {
    struct names lines = wrap(text, MIN(width, USUAL_WIDTH), false);
    FOR_EACH (line, lines)
        fprintf(stream, "%s\n", *line);
}

static bool is_constant_key(struct column column) {
    for (size_t row = 2; row < column.entries.count; row++)
        if (!same_text(column.entries.items[row], column.entries.items[1]))
            return false;
    return column.is_key && column.entries.count > 2;
}

/* Prints the keys that all rows share as one line, and returns the other columns. */
static struct fitted_columns lift_constant_keys(struct fitted_columns columns, int room,
                                                FILE *stream) {
    struct fitted_columns rest = {0};
    struct names facts = {0};
    FOR_EACH (each, columns) {
        const char *const *entries = each->column.entries.items;
        if (is_constant_key(each->column))
            APPEND(facts, format_text("%s: %s", entries[0], entries[1]));
        else
            APPEND(rest, *each);
    }
    if (facts.count)
        print_wrapped(format_text("  %s", join_text("; ", facts)), room, stream);
    return rest;
}

/* A table that is too wide even when wrapped is printed in parts, each with the keys. */
static void print_table(const struct block *table, int room, FILE *stream) {
    struct columns filled = filled_columns(table);
    struct fitted_columns columns = {0};
    FOR_EACH (column, filled)
        APPEND(columns, measure_column(*column, room));
    if (total_width(columns, TITLE_WRAPPED) > room)
        columns = lift_constant_keys(columns, room, stream);
    struct fitted_columns part = {0};
    size_t keys = 0;
    FOR_EACH (next, columns) {
        int width = total_width(part, TEXT_WRAPPED) + GAP + next->widths[TEXT_WRAPPED];
        if (part.count > keys && width > room) {
            print_part(part, room, stream);
            fputc('\n', stream);
            part.count = keys;
            FOR_EACH (key, part)
                key->width = key->widths[UNWRAPPED];
        }
        keys += next->column.is_key && part.count == keys;
        APPEND(part, *next);
    }
    print_part(part, room, stream);
}

void print_document(const struct document *document, FILE *stream) {
    int width = terminal_width(stream);
    FOR_EACH (block, *document) {
        if (block > document->items)
            fputc('\n', stream);
        if (!block->text) {
            print_table(block, width, stream);
            continue;
        }
        const char *text = !block->id                      ? block->text
                           : same_text(block->id, "title") ? format_text("== %s ==", block->text)
                                                           : format_text("-- %s", block->text);
        print_wrapped(text, width, stream);
    }
}

void print_json(json_t *value) {
    if (!value)
        out_of_memory();
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(value);
    putchar('\n');
}
