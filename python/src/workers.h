/* The library contexts that are made from one set of options.
 *
 * A library context serves one thread at a time, so each call borrows an idle one, or has one made.
 * Borrowing happens under the GIL: there is no lock to wait for, or for a fork to leave locked. */
#ifndef BINDING_WORKERS_H
#define BINDING_WORKERS_H

#include "api.h"

#include <topkp_profile.h>

struct worker {
    tkp_context *context;
    struct worker *next_idle;
};

struct workers {
    PyObject ob_base;
    struct worker *idle;
    PyObject *keywords;   /* those of topkp.Context, which own the names in `options` */
    tkp_profile *profile; /* owns the rules in `options` */
    tkp_options options;
};

/* Takes the arguments of topkp.Context, and refuses bad ones at once. */
struct workers *new_workers(PyObject *args, PyObject *kwargs);

/* NULL with an exception on failure. */
struct worker *borrow_worker(struct workers *workers);
void return_worker(struct workers *workers, struct worker *worker);

#endif
