/* topkp.Context: a set of options, and the library contexts made from them.
 *
 * A library context serves one thread at a time, so each call borrows an idle one, or has one made.
 * Borrowing happens under the GIL: there is no lock to wait for, or for a fork to leave locked. */
#ifndef BINDING_CONTEXT_H
#define BINDING_CONTEXT_H

#include "api.h"

struct worker {
    tkp_context *context;
    struct worker *next_idle;
};

bool add_context_type(PyObject *module);

/* `owner` is a Context, or the module for its default one. NULL with an exception on failure. */
struct worker *borrow_worker(PyObject *owner);
void return_worker(PyObject *owner, struct worker *worker);

#endif
