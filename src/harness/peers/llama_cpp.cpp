// llama.cpp's own library: fill the candidate array, then run a chain of just the samplers needed.
#include "harness/peers/adapter.hpp"

#include <llama-cpp.h>
#include <vector>

namespace {

class LlamaPeer {
  public:
    explicit LlamaPeer(const cell &cell) : records(cell.vocab) {
        llama_sampler_chain_params params = llama_sampler_chain_default_params();
        params.no_perf = true;
        chain.reset(llama_sampler_chain_init(params));
        // Top-k does not depend on the temperature, so it goes first and leaves less to divide.
        if (cell.k > 0)
            add(llama_sampler_init_top_k(static_cast<int32_t>(cell.k)));
        if (cell.temperature != 1)
            add(llama_sampler_init_temp(static_cast<float>(cell.temperature)));
        if (cell.p < 1)
            add(llama_sampler_init_top_p(static_cast<float>(cell.p), 1));
        if (cell.min_p > 0)
            add(llama_sampler_init_min_p(static_cast<float>(cell.min_p), 1));
        if (job_draws(cell.job))
            add(llama_sampler_init_dist(1));
    }

    void prepare(const call & /*call*/) {}

    void run(call &call) {
        fill_records(records.data(), call);
        candidates = {records.data(), records.size(), -1, false};
        llama_sampler_apply(chain.get(), &candidates);
    }

    void collect(call &call) const {
        call.kept = candidates.size;
        if (candidates.selected >= 0)
            call.ids[0] = candidates.data[candidates.selected].id;
        for (size_t rank = 0; call.cell->job == JOB_TOP_K && rank < candidates.size; rank++)
            call.ids[rank] = candidates.data[rank].id;
    }

  private:
    void add(llama_sampler *sampler) { llama_sampler_chain_add(chain.get(), sampler); }

    std::vector<llama_token_data> records;
    llama_token_data_array candidates{};
    llama_sampler_ptr chain;
};

} // namespace

const peer_calls llama_cpp_calls = calls_of<LlamaPeer>();
