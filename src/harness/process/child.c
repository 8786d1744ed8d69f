#include "harness/process/child.h"

#include "harness/support/text.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

extern char **environ;

FILE *open_scratch_file(struct failure *failure) {
    FILE *file = tmpfile();
    if (!file)
        fail(failure, "cannot make a temporary file: %s", strerror(errno));
    return file;
}

/* Returns 0 or an errno. */
static int spawn(const char *const *argv, FILE *const streams[3], pid_t *child) {
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code != 0)
        return code;
    for (int number = 0; code == 0 && number < 3; number++)
        code = posix_spawn_file_actions_adddup2(&actions, fileno(streams[number]), number);
    if (code == 0)
        code = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static void keep_last_line(FILE *errors, struct child_end *end) {
    char line[sizeof end->last_line];
    rewind(errors);
    while (fgets(line, sizeof line, errors)) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0])
            memcpy(end->last_line, line, sizeof line);
    }
    make_printable(end->last_line);
}

bool run_child(const char *const *argv, FILE *input, FILE *output, struct child_end *end,
               struct failure *failure) {
    if (fflush(input) != 0 || ferror(input) || fseek(input, 0, SEEK_SET) != 0)
        return fail(failure, "cannot write a temporary file: %s", strerror(errno));
    FILE *errors = open_scratch_file(failure);
    if (!errors)
        return false;
    *end = (struct child_end){.status = CHILD_NOT_FOUND};
    pid_t child = 0;
    int status = 0;
    int code = spawn(argv, (FILE *const[]){input, output, errors}, &child);
    if (code == 0 && waitpid(child, &status, 0) < 0)
        code = errno;
    if (code == 0) {
        end->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        snprintf(end->last_line, sizeof end->last_line, "it ended with status %d", end->status);
        keep_last_line(errors, end);
    } else {
        snprintf(end->last_line, sizeof end->last_line, "%s", strerror(code));
    }
    fclose(errors);
    return code == 0 || code == ENOENT ||
           fail(failure, "cannot run %s: %s", argv[0], strerror(code));
}
