/* What every command of the topkp program shares: option parsing, --help and --json. */
#ifndef HARNESS_COMMAND_H
#define HARNESS_COMMAND_H

#include "harness/support/failure.h"

#include <jansson.h>
#include <popt.h>

struct command;

struct invocation {
    const struct command *command;
    int argc; /* the whole command line; argv[1] is the command's name */
    const char **argv;
    /* Set by parse_options(): */
    bool json;
    const char **operands;
    size_t operand_count;
    poptContext parser;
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

/* Stores the options through the table's pointers, and counts the operands. Adds --json, and
 * --help, which prints and exits. */
bool parse_options(struct invocation *invocation, const struct poptOption *options,
                   struct failure *failure);

/* Prints a result on standard output and releases it. NULL counts as a failed allocation. */
bool print_json(json_t *result, struct failure *failure);

extern const struct command sweep_command, reproduce_command, peers_command, crossover_command,
    tune_command, report_command, compare_command, check_command, list_command, top_k_command,
    apply_command, sample_command;

#endif
