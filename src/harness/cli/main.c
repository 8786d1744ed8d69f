/* The topkp program: finds the command, runs it, and turns a failure into a line and a status. */
#include "harness/cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <topkp.h>

enum { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

static const struct command *const commands[] = {
    &sweep_command,  &reproduce_command, &peers_command, &crossover_command, &tune_command,
    &report_command, &compare_command,   &check_command, &list_command,      &top_k_command,
    &apply_command,  &sample_command,    NULL,
};

static void print_overview(void) {
    puts("Exact top-k and top-p sampling on a CPU, and the benchmark that picks its kernels.\n\n"
         "Usage: topkp COMMAND [OPTION...]\n");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    puts("\nEach command has --help and --json.\n\nExample:\n  topkp sweep --quick");
}

static bool dispatch(struct invocation *invocation, struct failure *failure) {
    if (invocation->argc < 2)
        return fail_usage(failure, "expected a command; 'topkp --help' lists them");
    const char *name = invocation->argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_overview();
        return true;
    }
    if (strcmp(name, "--version") == 0) {
        printf("topkp %s\n", tkp_version());
        return true;
    }
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0) {
            invocation->command = *command;
            return (*command)->run(invocation, failure);
        }
    }
    return fail_usage(failure, "unknown command '%s'; 'topkp --help' lists them", name);
}

int main(int argc, const char **argv) {
    struct invocation invocation = {.argc = argc, .argv = argv};
    struct failure failure = {0};
    bool ok = dispatch(&invocation, &failure);
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = fail(&failure, "cannot write to standard output: %s", strerror(errno));
    poptFreeContext(invocation.parser);
    if (ok)
        return EXIT_OK;
    fflush(stdout);
    fprintf(stderr, "topkp%s%s: %s\n", invocation.command ? " " : "",
            invocation.command ? invocation.command->name : "", failure.message);
    return failure.is_usage ? EXIT_USAGE : EXIT_FAILED;
}
