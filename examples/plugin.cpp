// Two ways to rank the best k of llama.cpp's {id, logit, p} records. To find where one overtakes
// the other:
//
//     topkp crossover --plugin plugin.cpp my_heap my_nth
#include <topkp_plugin.h>

#include <algorithm>

static auto better = [](const auto &a, const auto &b) { return a.logit > b.logit; };

static void my_heap(tkp_record *records, size_t vocab, size_t k) {
    std::partial_sort(records, records + k, records + vocab, better);
}
TKP_PLUGIN_TOP_K_RECORDS(my_heap)

static void my_nth(tkp_record *records, size_t vocab, size_t k) {
    std::nth_element(records, records + k - 1, records + vocab, better);
    std::sort(records, records + k - 1, better);
}
TKP_PLUGIN_TOP_K_RECORDS(my_nth)
