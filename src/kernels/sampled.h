#ifndef TKP_SAMPLED_H
#define TKP_SAMPLED_H

#include "kernels/kernel.h"

/* The sampled kernel's top-k slot, which the radix kernel starts from. */
tkp_status PER_ISA(tkp_sampled_top_k)(struct job *job, size_t k);

#endif
