/* Lays the long arrays of a job out in one block of memory. */
#ifndef TKP_WORKSPACE_H
#define TKP_WORKSPACE_H

#include "kernels/kernel.h"

#define WORKSPACE_ALIGNMENT ((size_t)64)

static inline size_t aligned_size(size_t size) {
    return (size + WORKSPACE_ALIGNMENT - 1) / WORKSPACE_ALIGNMENT * WORKSPACE_ALIGNMENT;
}

/* A multiple of the alignment, which never falls as `vocab` grows. */
size_t tkp_job_size(size_t vocab);

/* The largest vocabulary whose job fits this size, which is at least tkp_job_size(1). */
size_t tkp_job_capacity(size_t size);

/* `memory` is aligned and holds tkp_job_size(vocab) bytes. */
void tkp_lay_out_job(struct job *job, void *memory, size_t vocab);

#endif
