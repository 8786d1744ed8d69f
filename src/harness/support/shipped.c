#include "harness/support/shipped.h"

#include "harness/support/shipped_paths.h"
#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes a path that may be NULL or name nothing, and frees it. */
static char *resolve(char *path, int permission) {
    char *resolved = path && access(path, permission) == 0 ? realpath(path, NULL) : NULL;
    free(path);
    return resolved;
}

/* Finds the program as the shell did. */
static char *locate_program(const char *program) {
    if (strchr(program, '/'))
        return realpath(program, NULL);
    char *found = NULL;
    for (const char *folders = getenv("PATH"); !found && folders && *folders;) {
        int length = (int)strcspn(folders, ":");
        found = resolve(format_text("%.*s/%s", length, folders, program), X_OK);
        folders += length + (folders[length] == ':');
    }
    return found;
}

static char *find_beside_program(const char *program, const char *installed) {
    char *folder = locate_program(program);
    if (!folder)
        return NULL;
    *strrchr(folder, '/') = '\0';
    char *found = resolve(format_text("%s/%s/%s", folder, DATA_FROM_PROGRAM, installed), R_OK);
    free(folder);
    return found;
}

char *find_shipped(const char *program, const char *installed, const char *in_source,
                   struct failure *failure) {
    char *found = find_beside_program(program, installed);
    /* The source comes before the prefix: a build must not pick up an older installation's. */
    if (!found)
        found = resolve(format_text("%s/%s", SOURCE_FOLDER, in_source), R_OK);
    if (!found)
        found = resolve(format_text("%s/%s", DATA_FOLDER, installed), R_OK);
    if (!found)
        fail(failure, "cannot find %s/%s; reinstall topkp", DATA_FOLDER, installed);
    return found;
}
