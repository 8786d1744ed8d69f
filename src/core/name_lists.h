/* The one list of names for each choice that users can spell. Each ends with NULL, and a name's
 * index is its value in the enum of topkp.h. They are static so that code outside the library,
 * which exports none of them, can include them. */
#ifndef TKP_NAME_LISTS_H
#define TKP_NAME_LISTS_H

#include <stddef.h>
#include <string.h>

static const char *const tkp_dtype_names[] = {"float32", "float16", "bfloat16", NULL};
static const char *const tkp_ties_names[] = {"exact", "keep", NULL};
static const char *const tkp_logprobs_of_names[] = {"raw", "sampled", NULL};

/* Of every machine. tkp_isa_name() gives those that run here. */
static const char *const tkp_isa_names[] = {"scalar", "avx2", "avx512", "neon", NULL};

/* -1 if the list does not hold the name. */
static inline int tkp_name_index(const char *const *names, const char *name) {
    for (int index = 0; names[index]; index++) {
        if (strcmp(names[index], name) == 0)
            return index;
    }
    return -1;
}

#endif
