#include "harness/util/shipped.h"

#include "harness/util/shipped_paths.h"
#include "harness/util/text.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

static const char *program_folder(void) {
    char *found = g_get_prgname() ? g_find_program_in_path(g_get_prgname()) : NULL;
    char *resolved = found ? realpath(keep(found), NULL) : NULL;
    return resolved ? keep(g_path_get_dirname(keep(resolved))) : "";
}

const char *find_shipped(const char *installed, const char *in_source, struct failure *failure) {
    /* The source comes before the prefix: a build must not pick up an older installation's. */
    const char *const places[] = {
        format_text("%s/%s/%s", program_folder(), DATA_FROM_PROGRAM, installed),
        format_text("%s/%s", SOURCE_FOLDER, in_source),
        format_text("%s/%s", DATA_FOLDER, installed),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (access(places[i], R_OK) == 0)
            return keep(realpath(places[i], NULL));
    fail(failure, "cannot find %s/%s; reinstall topkp", DATA_FOLDER, installed);
    return NULL;
}
