#include "harness/measure/contenders/peers.h"

#include "harness/model/published.h"

#define LACKING(library) ((struct contender){.kind = CONTENDER_PEER, .lacks = (library)})

#ifdef HAVE_LLAMA
#define WITH_LLAMA(peer) (peer)
#else
#define WITH_LLAMA(peer) LACKING("llama.cpp")
#endif
#ifdef HAVE_HIGHWAY
#define WITH_HIGHWAY(peer) (peer)
#else
#define WITH_HIGHWAY(peer) LACKING("Highway")
#endif

bool is_one_plain_row(const struct cell *cell, unsigned jobs) {
    return job_is_in(cell->job, jobs) && cell->dtype == TKP_FLOAT32 && cell->batch == 1 &&
           cell->threads == 1;
}

void add_peers(struct contenders *contenders) {
    add_contender(contenders, WITH_LLAMA(llama_cpp_peer), "llama_cpp", "llama.cpp",
                  "fills llama.cpp's candidate array, then runs its own sampler chain");
    add_contender(contenders, WITH_HIGHWAY(hwy_partial_sort_peer), "hwy_partial_sort", "Highway",
                  "Highway's vector partial sort, VQPartialSort, on 64-bit keys of logit and id");
    add_contender(contenders, WITH_HIGHWAY(hwy_select_peer), "hwy_select", "Highway",
                  "Highway's vector selection, VQSelect, then its sort of the best k");
    add_contender(contenders, WITH_HIGHWAY(hwy_sort_peer), "hwy_sort", "Highway",
                  "Highway's vector sort, VQSort, of the whole row");
    add_contender(contenders, WITH_HIGHWAY(hwy_argmax_peer), "hwy_argmax", "Highway",
                  "finds the best token in one vector pass, for k = 1 and for temperature 0");
    add_contender(contenders, std_partial_sort_peer, "std_partial_sort", "libstdc++",
                  "std::partial_sort on {id, logit, p} records");
    add_contender(contenders, std_nth_element_peer, "std_nth_element", "libstdc++",
                  "std::nth_element, then std::sort of the best k");
    add_contender(contenders, std_sort_peer, "std_sort", "libstdc++", "std::sort of the whole row");
    add_contender(contenders, std_heap_peer, "std_heap", "heap",
                  "keeps the best k so far in a heap while it reads the row");
    add_contender(contenders, llama_heap_peer, PUBLISHED_HEAP, "",
                  "llama.cpp's heap, from before its bucket sort; for top-k, filling its records "
                  "is not timed");
    add_contender(contenders, llama_bucket_peer, PUBLISHED_BUCKETS, "",
                  "llama.cpp's published bucket sort, at every k; for top-k, filling its records "
                  "is not timed");
}
