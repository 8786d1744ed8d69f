#include "harness/cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_help(const struct invocation *invocation) {
    const struct command *command = invocation->command;
    char usage[128];
    snprintf(usage, sizeof usage, "topkp %s [OPTION...] %s", command->name, command->operands);
    poptSetOtherOptionHelp(invocation->parser, usage);
    printf("%s\n\n", command->summary);
    poptPrintHelp(invocation->parser, stdout, 0);
    printf("\nExample:\n  %s\n", command->example);
}

static bool count_operands(struct invocation *invocation, struct failure *failure) {
    const struct command *command = invocation->command;
    invocation->operands = poptGetArgs(invocation->parser);
    while (invocation->operands && invocation->operands[invocation->operand_count])
        invocation->operand_count++;
    if (invocation->operand_count < command->min_operands)
        return fail_usage(failure, "expected %s", command->operands);
    if (invocation->operands && invocation->operand_count > command->max_operands)
        return fail_usage(failure, "unexpected argument '%s'",
                          invocation->operands[command->max_operands]);
    return true;
}

/* Where an option's value is at fault, popt names only the value. */
static bool refuse_option(const struct invocation *invocation, int code, struct failure *failure) {
    const char *bad = poptBadOption(invocation->parser, 0);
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

bool parse_options(struct invocation *invocation, const struct poptOption *options,
                   struct failure *failure) {
    int json = 0;
    int help = 0;
    const struct poptOption shared[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "print the result as JSON", NULL},
        {"help", 'h', POPT_ARG_NONE, &help, 0, "show this help", NULL},
        POPT_TABLEEND};
    const struct poptOption table[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)options, 0, NULL, NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)shared, 0, NULL, NULL},
        POPT_TABLEEND};
    invocation->parser = poptGetContext("topkp", invocation->argc - 2, invocation->argv + 2, table,
                                        POPT_CONTEXT_KEEP_FIRST | POPT_CONTEXT_NO_EXEC);
    if (!invocation->parser)
        return fail(failure, "out of memory");
    int code = poptGetNextOpt(invocation->parser);
    if (code < -1)
        return refuse_option(invocation, code, failure);
    if (help) {
        print_help(invocation);
        exit(EXIT_SUCCESS);
    }
    invocation->json = json;
    return count_operands(invocation, failure);
}

bool print_json(json_t *result, struct failure *failure) {
    if (!result)
        return fail(failure, "out of memory");
    int status = json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(result);
    return (status == 0 && putchar('\n') != EOF) || fail(failure, "cannot write the result");
}
