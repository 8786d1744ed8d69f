// llama.cpp's own library: fill the candidate array, then run a chain of just the samplers needed.
#include "harness/measure/contenders/adapter.hpp"

#include <llama-cpp.h>
#include <type_traits>
#include <vector>

namespace {

// Builds after 9222 take the vocabulary's size first, and llama.h has no version to test.
template <class Init> llama_sampler *penalties(Init init, const tkp_params &params, int32_t vocab) {
    const auto last_n = static_cast<int32_t>(params.history.count);
    const auto repetition = static_cast<float>(params.repetition_penalty);
    const auto frequency = static_cast<float>(params.frequency_penalty);
    const auto presence = static_cast<float>(params.presence_penalty);
    if constexpr (std::is_invocable_v<Init, int32_t, float, float, float>)
        return init(last_n, repetition, frequency, presence);
    else
        return init(vocab, last_n, repetition, frequency, presence);
}

llama_sampler *biases(const tkp_bias_list &list, int32_t vocab) {
    std::vector<llama_logit_bias> pairs(list.count);
    for (size_t index = 0; index < list.count; index++)
        pairs[index] = {list.ids[index], list.values[index]};
    return llama_sampler_init_logit_bias(vocab, static_cast<int32_t>(list.count), pairs.data());
}

llama_sampler_ptr empty_chain() {
    llama_sampler_chain_params params = llama_sampler_chain_default_params();
    params.no_perf = true;
    return llama_sampler_ptr(llama_sampler_chain_init(params));
}

class LlamaPeer {
  public:
    explicit LlamaPeer(const cell &cell) : records(cell.vocab), chain(empty_chain()) {
        if (cell.temperature == 0) {
            add(llama_sampler_init_greedy());
            return;
        }
        // Top-k does not depend on the temperature, so it goes first and leaves less to divide.
        if (cell.k > 0)
            add(llama_sampler_init_top_k(static_cast<int32_t>(cell.k)));
        if (cell.temperature != 1)
            add(llama_sampler_init_temp(static_cast<float>(cell.temperature)));
        if (cell.p < 1)
            add(llama_sampler_init_top_p(static_cast<float>(cell.p), 1));
        if (cell.min_p > 0)
            add(llama_sampler_init_min_p(static_cast<float>(cell.min_p), 1));
        if (job_is_in(cell.job, DRAWING_JOBS))
            add(llama_sampler_init_dist(1));
    }

    // llama.cpp counts a history as it accepts each token, so that work is not timed.
    void prepare(const call &call) {
        if (call.cell->job != JOB_REQUEST)
            return;
        const tkp_params &params = *call.params;
        const auto vocab = static_cast<int32_t>(records.size());
        edits = empty_chain();
        llama_sampler_chain_add(edits.get(), biases(params.logit_bias, vocab));
        llama_sampler_chain_add(edits.get(),
                                penalties(llama_sampler_init_penalties, params, vocab));
        for (size_t index = 0; index < params.history.count; index++)
            llama_sampler_accept(edits.get(), params.history.ids[index]);
    }

    void run(call &call) {
        fill_records(records.data(), call);
        candidates = {records.data(), records.size(), -1, false};
        if (edits)
            llama_sampler_apply(edits.get(), &candidates);
        llama_sampler_apply(chain.get(), &candidates);
    }

    void collect(call &call) const {
        call.kept = call.cell->temperature == 0 ? 1 : candidates.size;
        if (candidates.selected >= 0)
            call.ids[0] = candidates.data[candidates.selected].id;
        for (size_t rank = 0; call.cell->job == JOB_TOP_K && rank < candidates.size; rank++)
            call.ids[rank] = candidates.data[rank].id;
    }

  private:
    void add(llama_sampler *sampler) { llama_sampler_chain_add(chain.get(), sampler); }

    std::vector<llama_token_data> records;
    llama_token_data_array candidates{};
    llama_sampler_ptr edits, chain;
};

bool has_sampler(const contender * /*self*/, const cell *cell) {
    return is_one_plain_row(cell, JOB(TOP_K) | DRAWING_JOBS);
}

} // namespace

const contender llama_cpp_peer = peer_of<LlamaPeer>(has_sampler);
