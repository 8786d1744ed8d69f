#include "harness/commands/command.h"

#include "harness/util/text.h"

#include <stdio.h>
#include <stdlib.h>

static void print_help(const struct command *command, poptContext parser) {
    poptSetOtherOptionHelp(
        parser, format_text("topkp %s [OPTION...] %s", command->name, command->operands));
    printf("%s\n\n", command->summary);
    poptPrintHelp(parser, stdout, 0);
    printf("\nExample:\n  %s\n", command->example);
}

static bool take_operands(struct invocation *invocation, poptContext parser,
                          struct failure *failure) {
    const struct command *command = invocation->command;
    for (const char *operand = poptGetArg(parser); operand; operand = poptGetArg(parser)) {
        if (invocation->operands.count == command->max_operands)
            return fail_usage(failure, "unexpected argument '%s'", operand);
        APPEND(invocation->operands, format_text("%s", operand));
    }
    return invocation->operands.count >= command->min_operands ||
           fail_usage(failure, "expected %s", command->operands);
}

/* Where an option's value is at fault, popt names only the value. */
static bool refuse_option(const struct invocation *invocation, poptContext parser, int code,
                          struct failure *failure) {
    const char *bad = poptBadOption(parser, 0);
    if (code == POPT_ERROR_BADOPT)
        return fail_usage(failure, "unknown option '%s'; 'topkp %s --help' lists them", bad,
                          invocation->command->name);
    bool is_value =
        code != POPT_ERROR_NOARG && code != POPT_ERROR_UNWANTEDARG && strncmp(bad, "--", 2) != 0;
    for (int index = 3; is_value && index < invocation->argc; index++)
        if (invocation->argv[index] == bad)
            return fail_usage(failure, "%s %s: %s", invocation->argv[index - 1], bad,
                              poptStrerror(code));
    return fail_usage(failure, "%s: %s", bad, poptStrerror(code));
}

/* popt allocates each option's text and leaves it to the program. Holding on to it here tells a
 * leak checker that it is meant to stay. */
// NOLINTNEXTLINE(misc-no-recursion): tables include tables
static void hold_text(const struct poptOption *option) {
    static struct names held;
    for (; option->longName || option->shortName || option->arg; option++) {
        unsigned type = option->argInfo & POPT_ARG_MASK;
        if (type == POPT_ARG_INCLUDE_TABLE)
            hold_text(option->arg);
        else if (option->arg && (type == POPT_ARG_STRING || type == POPT_ARG_ARGV))
            APPEND(held, *(const char **)option->arg);
    }
}

bool parse_options(struct invocation *invocation, const struct poptOption *options,
                   struct failure *failure) {
    int json = 0;
    int help = 0;
    const struct poptOption shared[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "print the result as JSON", NULL},
        {"help", 'h', POPT_ARG_NONE, &help, 0, "show this help", NULL},
        POPT_TABLEEND};
    const struct poptOption table[] = {INCLUDE_OPTIONS(options, NULL),
                                       INCLUDE_OPTIONS(shared, NULL), POPT_TABLEEND};
    poptContext parser = poptGetContext("topkp", invocation->argc - 2, invocation->argv + 2, table,
                                        POPT_CONTEXT_KEEP_FIRST | POPT_CONTEXT_NO_EXEC);
    if (!parser)
        out_of_memory();
    int code = poptGetNextOpt(parser);
    hold_text(table);
    if (code == -1 && help) {
        print_help(invocation->command, parser);
        exit(EXIT_SUCCESS);
    }
    invocation->json = json;
    bool ok = code < -1 ? refuse_option(invocation, parser, code, failure)
                        : take_operands(invocation, parser, failure);
    poptFreeContext(parser);
    return ok;
}
