/* What every command of the topkp program shares: option parsing, --help and --json.
 *
 * A command is one file here that defines `const struct command NAME_command`, and its name in
 * meson.build. */
#ifndef HARNESS_COMMAND_H
#define HARNESS_COMMAND_H

#include "harness/util/failure.h"
#include "harness/util/memory.h"

#include <popt.h>

struct command;

struct invocation {
    const struct command *command;
    int argc; /* the whole command line; argv[1] is the command's name */
    const char **argv;
    /* Set by parse_options(): */
    bool json;
    struct names operands;
};

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them, such as "DIR DIR"; "" for none */
    size_t min_operands, max_operands;
    const char *summary;
    const char *example;
    /* False, with `failure` filled in, ends the program with its message and status. */
    bool (*run)(struct invocation *invocation, struct failure *failure);
};

#define INCLUDE_OPTIONS(table, heading)                                                            \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, heading, NULL }

/* Stores the options through the table's pointers, where their text stays until the program ends,
 * and counts the operands. Adds --json, and --help, which prints and exits. */
bool parse_options(struct invocation *invocation, const struct poptOption *options,
                   struct failure *failure);

#endif
