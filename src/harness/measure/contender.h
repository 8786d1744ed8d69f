/* Whatever can be timed: a kernel of the library, a peer, a plug-in, or a bare pass over the row.
 */
#ifndef HARNESS_CONTENDER_H
#define HARNESS_CONTENDER_H

#include "harness/measure/call.h"
#include "harness/model/results.h"
#include "harness/util/failure.h"

/* Only `supports` runs in the main process. The rest run in a worker, which may crash. */
struct contender {
    struct description description;
    enum contender_kind kind;
    const char *lacks; /* the library that this build would need to run it; else NULL */
    bool (*supports)(const struct contender *self, const struct cell *cell);
    /* The state for the calls below; NULL on failure. */
    void *(*open)(const struct contender *self, const struct cell *cell, struct failure *failure);
    /* Optional: after the rows are written, and before the clock starts. */
    void (*prepare)(void *state, const struct call *call);
    bool (*run)(void *state, struct call *call);     /* the timed part */
    void (*collect)(void *state, struct call *call); /* optional; copies the answer for checking */
    void (*close)(void *state);
    const void *data; /* for its functions */
};

struct contenders {
    LIST_OF(const struct contender *);
};

/* For the files under contenders/: adds a copy of `contender`, described in these words. */
struct contender *add_contender(struct contenders *contenders, struct contender contender,
                                const char *name, const char *group, const char *summary);

/* "auto", the kernels, the peers, the limits, then the plug-ins loaded so far. */
struct contenders known_contenders(void);

/* NULL for an unknown name. */
const struct contender *find_contender(const char *name);

/* Wrong usage, with the reason, unless this build can run a contender of that name. */
bool require_contender(const char *name, struct failure *failure);

/* Whether the cell's contender exists and has code for it. An empty slot is never timed. */
bool cell_is_supported(const struct cell *cell);

/* Adds the contenders of a shared library, or of a source file that this compiles first. */
bool load_plugin(const char *path, struct failure *failure);

/* Checks that the file is a build of libtopkp, so that a cell's `library` may name it, and
 * describes it under its path, with its version as the summary. Each worker loads it for itself. */
bool admit_library(const char *path, struct description *description, struct failure *failure);

#endif
