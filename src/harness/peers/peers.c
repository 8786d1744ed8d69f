#include "harness/peers/peers.h"

#include <string.h>

#ifdef HAVE_LLAMA
#define WITH_LLAMA(calls) &(calls)
#else
#define WITH_LLAMA(calls) NULL
#endif
#ifdef HAVE_HIGHWAY
#define WITH_HIGHWAY(calls) &(calls)
#else
#define WITH_HIGHWAY(calls) NULL
#endif

enum {
    SELECTS = 1U << JOB_TOP_K | 1U << JOB_CHAIN,
    SORTS = SELECTS | 1U << JOB_TOP_P,
    SAMPLES = SORTS | 1U << JOB_MIN_P | 1U << JOB_DRAW
};

const struct peer peers[] = {
    {"llama_cpp", "llama.cpp", SAMPLES, WITH_LLAMA(llama_cpp_calls),
     "fills llama.cpp's candidate array, then runs its own sampler chain"},
    {"hwy_partial_sort", "Highway", SELECTS, WITH_HIGHWAY(hwy_partial_sort_calls),
     "VQPartialSort on 64-bit keys of logit and id"},
    {"hwy_select", "Highway", SELECTS, WITH_HIGHWAY(hwy_select_calls),
     "VQSelect, then VQSort of the best k"},
    {"hwy_sort", "Highway", SORTS, WITH_HIGHWAY(hwy_sort_calls),
     "VQSort of the whole row, and a vector exp"},
    {"hwy_argmax", "Highway", 1U << JOB_TOP_K, WITH_HIGHWAY(hwy_argmax_calls),
     "a one-pass vector argmax, for k = 1"},
    {"std_partial_sort", "libstdc++", SELECTS, &std_partial_sort_calls,
     "std::partial_sort on {id, logit, p} records"},
    {"std_nth_element", "libstdc++", SELECTS, &std_nth_element_calls,
     "std::nth_element, then std::sort of the best k"},
    {"std_sort", "libstdc++", SORTS, &std_sort_calls, "std::sort of the whole row"},
    {"std_heap", "heap", SELECTS, &std_heap_calls, "a heap of k records, fed from the raw row"},
    {"llama_heap", NULL, SELECTS, &llama_heap_calls,
     "llama.cpp before its bucket sort; top_k times the selection alone"},
    {"llama_bucket", NULL, SELECTS, &llama_bucket_calls,
     "llama.cpp's published bucket sort, at every k; likewise"},
    {NULL, NULL, 0, NULL, NULL},
};

const struct peer *peer_named(const char *name) {
    for (const struct peer *peer = peers; peer->name; peer++)
        if (strcmp(peer->name, name) == 0)
            return peer;
    return NULL;
}

static bool supports(const struct contender *self, const struct cell *cell) {
    const struct peer *peer = self->peer;
    return (peer->jobs >> cell->job & 1U) && cell->dtype == TKP_FLOAT32 && cell->batch == 1 &&
           cell->threads == 1 && (!peer->calls->can_run || peer->calls->can_run(cell));
}

static void *open_peer(const struct contender *self, const struct cell *cell,
                       struct failure *failure) {
    void *state = self->peer->calls->open(cell);
    if (!state)
        fail(failure, "out of memory");
    return state;
}

struct contender peer_contender(const struct peer *peer) {
    return (struct contender){.name = peer->name,
                              .summary = peer->summary,
                              .kind = CONTENDER_PEER,
                              .supports = supports,
                              .open = open_peer,
                              .prepare = peer->calls->prepare,
                              .run = peer->calls->run,
                              .collect = peer->calls->collect,
                              .close = peer->calls->close,
                              .peer = peer};
}
