// What the C++ peers share: the bridge to the harness's C calls, and a draw from ranked weights.
#ifndef HARNESS_ADAPTER_HPP
#define HARNESS_ADAPTER_HPP

#include <topkp.h>

#include "harness/peers/peers.h"

#include <new>

// A peer is a class with a constructor from the cell, and prepare(), run() and collect().
template <class Peer>
constexpr peer_calls calls_of(bool (*can_run)(const cell *) = nullptr) noexcept {
    return {[](const cell *cell) -> void * {
                try {
                    return new Peer(*cell);
                } catch (const std::bad_alloc &) {
                    return nullptr;
                }
            },
            [](void *peer, const call *call) { static_cast<Peer *>(peer)->prepare(*call); },
            [](void *peer, call *call) {
                try {
                    static_cast<Peer *>(peer)->run(*call);
                    return true;
                } catch (const std::bad_alloc &) {
                    return false;
                }
            },
            [](void *peer, call *call) { static_cast<Peer *>(peer)->collect(*call); },
            [](void *peer) { delete static_cast<Peer *>(peer); },
            can_run};
}

inline const float *logits_of(const call &call) {
    return static_cast<const float *>(call.batch.logits);
}

// llama.cpp's {id, logit, p}, or a record like it.
template <class Record> void fill_records(Record *records, const call &call) {
    const float *logits = logits_of(call);
    const auto vocab = static_cast<int32_t>(call.batch.vocab);
    for (int32_t id = 0; id < vocab; id++)
        records[id] = {id, logits[id], 0};
}

// Cuts the nucleus from call.width weights in rank order, and returns the rank that is drawn.
template <class WeightAt> size_t draw_rank(call &call, double total, WeightAt weight_at) {
    const double wanted = call.params.top_p * total;
    size_t kept = 0;
    double mass = 0;
    do
        mass += weight_at(kept++);
    while (kept < call.width && (mass < wanted || call.params.top_p == 1));
    call.kept = kept;

    size_t rank = 0;
    for (double left = call.uniforms[0] * mass; rank + 1 < kept; rank++) {
        left -= weight_at(rank);
        if (left < 0)
            break;
    }
    return rank;
}

#endif
