#include "harness/measure/contenders/compiler.h"

#include "harness/util/child.h"
#include "harness/util/shipped.h"
#include "harness/util/text.h"

#include <glib.h>
#include <stdio.h>

/* As the peers are compiled. The user's flags follow, and so override these. */
#define USUAL_FLAGS "-O3 -falign-functions=64 -falign-loops=64"

/* Hidden functions are inlined and called directly, as they would be in the user's program. */
#define LIBRARY_FLAGS "-shared -fPIC -fvisibility=hidden"

static bool is_cpp(const char *path) {
    return ends_with(path, ".cpp") || ends_with(path, ".cc") || ends_with(path, ".cxx") ||
           ends_with(path, ".c++") || g_str_has_suffix(path, ".C");
}

bool is_source_file(const char *path) { return is_cpp(path) || ends_with(path, ".c"); }

static void add_words(struct names *words, struct names more) {
    FOR_EACH (word, more)
        APPEND(*words, *word);
}

/* Splits the variable as a shell would, but expands nothing. An empty one adds nothing. */
static bool add_variable(struct names *words, const char *variable, struct failure *failure) {
    const char *text = g_getenv(variable);
    g_auto(GStrv) parsed = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(text ? text : "", NULL, &parsed, &error))
        return error->code == G_SHELL_ERROR_EMPTY_STRING ||
               fail_usage(failure, "%s has an unmatched quote or backslash", variable);
    for (char **word = parsed; *word; word++)
        APPEND(*words, format_text("%s", *word));
    return true;
}

static const char *as_typed(struct names words) {
    struct names quoted = {0};
    FOR_EACH (word, words)
        APPEND(quoted, shell_word(*word));
    return printable(join_text(" ", quoted));
}

static bool run_compiler(struct names command, const char *source, struct failure *failure) {
    struct child_end end = run_child(command);
    if (end.status == CHILD_NOT_FOUND)
        return fail(failure, "cannot compile %s: %s; set %s to a compiler", printable(source),
                    printable(end.errors), is_cpp(source) ? "CXX" : "CC");
    fprintf(stderr, "%s%s", end.output, end.errors);
    return end.status == 0 ||
           fail(failure, "cannot compile %s with: %s", printable(source), as_typed(command));
}

const char *compile_plugin(const char *source, const char *library, struct failure *failure) {
    bool cpp = is_cpp(source);
    struct names command = {0};
    struct names flags = split_text(USUAL_FLAGS, " ");
    struct names link_flags = {0};
    const char *header = find_shipped("include/topkp_plugin.h", "include/topkp_plugin.h", failure);
    if (!header || !add_variable(&command, cpp ? "CXX" : "CC", failure) ||
        !add_variable(&flags, "CPPFLAGS", failure) ||
        !add_variable(&flags, cpp ? "CXXFLAGS" : "CFLAGS", failure) ||
        !add_variable(&link_flags, "LDFLAGS", failure))
        return NULL;

    if (command.count == 0)
        APPEND(command, cpp ? "c++" : "cc");
    add_words(&command, split_text(LIBRARY_FLAGS, " "));
#ifdef __APPLE__
    /* The temporary path would otherwise be written into the library, and change its checksum. */
    APPEND(command, "-Wl,-install_name,plugin");
#endif
    APPEND(command, format_text("-I%s", (char *)keep(g_path_get_dirname(header))));
    add_words(&command, flags);
    APPEND(command, "-o");
    APPEND(command, library);
    /* A compiler would take a name that starts with either for options. */
    APPEND(command, *source == '-' || *source == '@' ? format_text("./%s", source) : source);
    add_words(&command, link_flags);
    APPEND(command, "-lm");

    add_words(&flags, link_flags);
    return run_compiler(command, source, failure) ? as_typed(flags) : NULL;
}
