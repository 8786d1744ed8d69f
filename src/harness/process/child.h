/* Runs another program to its end. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include "harness/support/failure.h"

#include <stdio.h>

enum { CHILD_NOT_FOUND = 127 };

struct child_end {
    int status;           /* as a shell gives it: 128 plus the signal, if one ended it */
    char last_line[1024]; /* of its standard error, which is not shown otherwise */
};

/* `argv` ends with NULL, and no shell reads it. The child reads the file `input` from its start,
 * and writes to `output`. A child that fails is not a failure of this call. */
bool run_child(const char *const *argv, FILE *input, FILE *output, struct child_end *end,
               struct failure *failure);

/* An empty file that is gone once closed; NULL on failure. */
FILE *open_scratch_file(struct failure *failure);

#endif
