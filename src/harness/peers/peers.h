/* What people would use instead of topkp. A peer takes one float32 row at a time. */
#ifndef HARNESS_PEERS_H
#define HARNESS_PEERS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "harness/measure/contender.h"

/* As in struct contender. `open` returns NULL when memory runs out. */
struct peer_calls {
    void *(*open)(const struct cell *cell);
    void (*prepare)(void *state, const struct call *call);
    bool (*run)(void *state, struct call *call);
    void (*collect)(void *state, struct call *call);
    void (*close)(void *state);
    bool (*can_run)(const struct cell *cell); /* optional; narrows the peer's jobs */
};

struct peer {
    const char *name;
    const char *library;            /* its column in the table of peers; NULL keeps it out */
    unsigned jobs;                  /* a bit for each enum job */
    const struct peer_calls *calls; /* NULL if this build lacks the library */
    const char *summary;
};

/* Ends with a NULL name. */
extern const struct peer peers[];

/* NULL if there is none. */
const struct peer *peer_named(const char *name);

struct contender peer_contender(const struct peer *peer);

extern const struct peer_calls std_sort_calls, std_partial_sort_calls, std_nth_element_calls,
    std_heap_calls, llama_heap_calls, llama_bucket_calls, llama_cpp_calls, hwy_sort_calls,
    hwy_partial_sort_calls, hwy_select_calls, hwy_argmax_calls;

#ifdef __cplusplus
}
#endif

#endif
