/* Runs another program to its end. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include "harness/util/memory.h"

enum { CHILD_NOT_FOUND = 127 };

struct child_end {
    int status;         /* as a shell gives it: 128 plus the signal, if one ended it */
    const char *output; /* its standard output */
    const char *errors; /* its standard error, or why it could not be run */
};

/* The first word is looked up on the PATH, and no shell reads the rest. */
struct child_end run_child(struct names command);

#endif
