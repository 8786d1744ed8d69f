#ifndef TESTS_NEW_JOB_H
#define TESTS_NEW_JOB_H

#include "core/workspace.h"

#include <stdlib.h>

/* A job and its long arrays, in one block for free(). */
static inline struct job *new_job(size_t vocab) {
    struct job *job = aligned_alloc(WORKSPACE_ALIGNMENT, sizeof *job + tkp_job_size(vocab));
    tkp_lay_out_job(job, job + 1, vocab);
    return job;
}

#endif
