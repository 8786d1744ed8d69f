/* The topkp program: finds the command, runs it, and turns a failure into a line and a status. */
#include "harness/commands/command.h"
#include "harness/commands/command_list.h"
#include "harness/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

#define DECLARE(name) extern const struct command name##_command;
#define POINT_TO(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(POINT_TO) NULL};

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
    if (same_text(name, "--help") || same_text(name, "-h")) {
        print_overview();
        return true;
    }
    if (same_text(name, "--version")) {
        printf("topkp %s\n", tkp_version());
        return true;
    }
    for (const struct command *const *command = commands; *command; command++) {
        if (same_text(name, (*command)->name)) {
            invocation->command = *command;
            return (*command)->run(invocation, failure);
        }
    }
    return fail_usage(failure, "unknown command '%s'; 'topkp --help' lists them", name);
}

/* Otherwise the next file opened would get a closed descriptor's number, and messages would land
 * in it. Each is opened the wrong way round, so that using it still fails. */
static bool occupy_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return false;
    return true;
}

static void *allocate_for_json(size_t size) { return allocate(size, 1); }

int main(int argc, const char **argv) {
    if (!occupy_standard_descriptors())
        return EXIT_FAILED;
    fesetenv(FE_DFL_ENV); /* linking with -ffast-math turns flush-to-zero on */
    g_set_prgname(argv[0]);
    json_set_alloc_funcs(allocate_for_json, free);

    struct invocation invocation = {.argc = argc, .argv = argv};
    struct failure failure = {0};
    bool ok = dispatch(&invocation, &failure);
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = fail(&failure, "cannot write to standard output: %s", strerror(errno));
    if (ok)
        return EXIT_OK;
    fflush(stdout);
    fprintf(stderr, "topkp%s%s: %s\n", invocation.command ? " " : "",
            invocation.command ? invocation.command->name : "", failure.message);
    return failure.is_usage ? EXIT_USAGE : EXIT_FAILED;
}
