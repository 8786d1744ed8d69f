// What the C++ peers share: the bridge to the harness's C calls, and a draw from ranked weights.
#ifndef HARNESS_ADAPTER_HPP
#define HARNESS_ADAPTER_HPP

#include "harness/measure/contenders/peers.h"

#include <memory>

using Supports = bool (*)(const contender *, const cell *);

// A peer is a class with a constructor from the cell, and prepare(), run() and collect(). An
// exception ends its worker, and is reported as a crash.
template <class Peer> constexpr contender peer_of(Supports supports) noexcept {
    contender peer{};
    peer.kind = CONTENDER_PEER;
    peer.supports = supports;
    peer.open = [](const contender *, const cell *cell, failure *) -> void * {
        return std::make_unique<Peer>(*cell).release();
    };
    peer.prepare = [](void *self, const call *call) { static_cast<Peer *>(self)->prepare(*call); };
    peer.run = [](void *self, call *call) {
        static_cast<Peer *>(self)->run(*call);
        return true;
    };
    peer.collect = [](void *self, call *call) { static_cast<Peer *>(self)->collect(*call); };
    peer.close = [](void *self) { delete static_cast<Peer *>(self); };
    return peer;
}

// The jobs of a peer that ranks the best k, and of one that can afford to rank them all. Both
// divide by the temperature.
inline bool selects(const contender * /*self*/, const cell *cell) {
    return is_one_plain_row(cell, JOB(TOP_K) | JOB(CHAIN)) && cell->temperature > 0;
}

inline bool sorts(const contender *self, const cell *cell) {
    return selects(self, cell) || (is_one_plain_row(cell, JOB(TOP_P)) && cell->temperature > 0);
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

// Cuts call.width weights in rank order by top-p and min-p, and returns the rank that is drawn.
template <class WeightAt> size_t draw_rank(call &call, double total, WeightAt weight_at) {
    const double wanted = call.params->top_p * total;
    size_t kept = 0;
    double mass = 0;
    do
        mass += weight_at(kept++);
    while (kept < call.width && (mass < wanted || call.params->top_p == 1));
    while (kept > 1 && weight_at(kept - 1) < call.params->min_p * weight_at(0))
        mass -= weight_at(--kept);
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
