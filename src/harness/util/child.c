#include "harness/util/child.h"

#include "harness/util/text.h"

#include <glib.h>
#include <sys/wait.h>

struct child_end run_child(struct names command) {
    APPEND(command, NULL);
    char *output = NULL;
    char *errors = NULL;
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)command.items, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &errors, &status, &error))
        return (struct child_end){CHILD_NOT_FOUND, "", printable(error->message)};
    return (struct child_end){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                              keep(output), keep(errors)};
}
