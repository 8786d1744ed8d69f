#include "harness/measure/contenders/loader.h"

#include "harness/measure/worker.h"
#include "harness/util/output.h"
#include "harness/util/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <glib.h>
#include <unistd.h>

const char *checksum_of_code(const char *path, struct failure *failure) {
    if (access(path, R_OK) != 0) {
        fail(failure, "cannot read %s: %s", printable(path), strerror(errno));
        return NULL;
    }
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!file) {
        fail(failure, "cannot read %s: it is not a plain file", printable(path));
        return NULL;
    }
    note_input(path);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return keep(g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes));
}

void *load_code(const char *path, const char *name, struct failure *failure) {
    /* dlopen() would search the system's folders for a name without a slash. */
    const char *file = strchr(path, '/') ? path : format_text("./%s", path);
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    /* A library linked with -ffast-math tells the processor to flush denormals as it loads. */
    fesetenv(FE_DFL_ENV);
    if (!handle) {
        const char *reason = dlerror();
        const char *prefix = format_text("%s: ", file);
        fail(failure, "cannot load %s as a shared library: %s", printable(name),
             printable(reason + (g_str_has_prefix(reason, prefix) ? strlen(prefix) : 0)));
    }
    return handle;
}

struct attempt {
    const char *path, *name;
    code_inspector *inspect;
    bool ok;
    struct failure failure;
    max_align_t findings[];
};

static void load_and_inspect(void *data) {
    struct attempt *attempt = data;
    watch_for_hang(true);
    void *handle = load_code(attempt->path, attempt->name, &attempt->failure);
    attempt->ok =
        handle && attempt->inspect(handle, attempt->name, attempt->findings, &attempt->failure);
    watch_for_hang(false);
}

bool try_code(const char *path, const char *name, code_inspector *inspect, void *findings,
              size_t size, struct failure *failure) {
    struct attempt *attempt = share_memory(sizeof *attempt + size);
    attempt->path = path;
    attempt->name = name;
    attempt->inspect = inspect;
    const char *mishap = NULL;
    bool ok = run_worker(load_and_inspect, attempt, &mishap, failure) &&
              (!mishap || fail(failure, "while loading, %s %s", printable(name), mishap));
    if (ok && !attempt->ok) {
        *failure = attempt->failure;
        ok = false;
    }
    if (size > 0)
        memcpy(findings, attempt->findings, size);
    unshare_memory(attempt, sizeof *attempt + size);
    return ok;
}
