/* The least that a sampler can cost: a pass that loads every logit and calls nothing. */
#ifndef BENCHMARK_READ_H
#define BENCHMARK_READ_H

#include "kernels/kernel_list.h"

#include <stddef.h>
#include <stdint.h>

/* Returns a value that depends on every logit. */
typedef uint32_t row_reader(const float *logits, size_t vocab);

#define DECLARE_READER(isa) row_reader read_row_##isa;
ISA_LIST(DECLARE_READER)

#endif
