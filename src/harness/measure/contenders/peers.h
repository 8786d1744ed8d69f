/* What people would use instead of topkp. */
#ifndef HARNESS_PEERS_H
#define HARNESS_PEERS_H

/* These hold C++ of their own, so they come before the C linkage. */
#include <glib.h>
#include <topkp.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "harness/measure/contender.h"

void add_peers(struct contenders *contenders);

/* A peer or a plug-in takes one float32 row at a time, for one of these jobs. */
bool is_one_plain_row(const struct cell *cell, unsigned jobs);

/* The C++ files fill in the functions, and add_peers() the rest. */
extern const struct contender std_sort_peer, std_partial_sort_peer, std_nth_element_peer,
    std_heap_peer, llama_heap_peer, llama_bucket_peer, llama_cpp_peer, hwy_sort_peer,
    hwy_partial_sort_peer, hwy_select_peer, hwy_argmax_peer;

#ifdef __cplusplus
}
#endif

#endif
