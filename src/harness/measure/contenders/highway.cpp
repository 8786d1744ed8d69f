// Highway's VQSort on 64-bit keys of logit and id. The packing and the exp are vector code too.
// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/measure/contenders/highway.cpp"
#include <hwy/foreach_target.h> // must come before highway.h

#include <hwy/aligned_allocator.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include "harness/measure/contenders/adapter.hpp"

#include <cmath>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace highway_peer::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

const hn::ScalableTag<float> floats;
const hn::ScalableTag<int32_t> ints;

// Makes the bits of floats order as signed integers do. It is its own inverse.
HWY_INLINE hn::Vec<decltype(ints)> flip_negatives(hn::Vec<decltype(ints)> bits) {
    return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(ints, INT32_MAX)));
}

// The buffers end with a spare vector, so only reads of the row need care.
HWY_INLINE hn::Vec<decltype(floats)> load_padded(const float *logits, size_t id, size_t vocab) {
    return HWY_LIKELY(id + hn::Lanes(floats) <= vocab)
               ? hn::LoadU(floats, logits + id)
               : hn::LoadNOr(hn::Set(floats, -INFINITY), floats, logits + id, vocab - id);
}

void pack(const float *logits, size_t vocab, int64_t *keys) {
    auto ids = hn::Iota(ints, 0);
    for (size_t id = 0; id < vocab; id += hn::Lanes(ints)) {
        const auto ordered = flip_negatives(hn::BitCast(ints, load_padded(logits, id, vocab)));
        hn::StoreInterleaved2(ids, ordered, ints, reinterpret_cast<int32_t *>(keys + id));
        ids = hn::Add(ids, hn::Set(ints, static_cast<int32_t>(hn::Lanes(ints))));
    }
}

// Returns the total of the weights.
float weigh(const int64_t *keys, size_t count, float best, float scale, float *weights) {
    auto total = hn::Zero(floats);
    for (size_t rank = 0; rank < count; rank += hn::Lanes(floats)) {
        hn::Vec<decltype(ints)> ids;
        hn::Vec<decltype(ints)> ordered;
        hn::LoadInterleaved2(ints, reinterpret_cast<const int32_t *>(keys + rank), ids, ordered);
        const auto logits = hn::BitCast(floats, flip_negatives(ordered));
        const auto exponents =
            hn::Mul(hn::Sub(logits, hn::Set(floats, best)), hn::Set(floats, scale));
        const auto lowest = hn::Set(floats, -80); // denormal results are slow
        const auto counted = hn::And(hn::FirstN(floats, count - rank), hn::Gt(exponents, lowest));
        const auto weight =
            hn::IfThenElseZero(counted, hn::Exp(floats, hn::Max(exponents, lowest)));
        hn::StoreU(weight, floats, weights + rank);
        total = hn::Add(total, weight);
    }
    return hn::ReduceSum(floats, total);
}

// Keeps each lane's best logit and the block that held it, then looks through the winning block.
size_t argmax(const float *logits, size_t vocab) {
    const size_t lanes = hn::Lanes(floats);
    auto best = hn::Set(floats, -INFINITY);
    auto blocks = hn::Zero(ints);
    for (size_t id = 0; id < vocab; id += 4 * lanes) {
        auto at = [&](size_t vector) HWY_ATTR {
            return load_padded(logits, HWY_MIN(id + vector * lanes, vocab), vocab);
        };
        const auto most = hn::Max(hn::Max(at(0), at(1)), hn::Max(at(2), at(3)));
        blocks = hn::IfThenElse(hn::RebindMask(ints, hn::Gt(most, best)),
                                hn::Set(ints, static_cast<int32_t>(id)), blocks);
        best = hn::Max(best, most);
    }
    const float top = hn::ReduceMax(floats, best);
    size_t id =
        hn::ExtractLane(blocks, hn::FindKnownFirstTrue(floats, hn::Eq(best, hn::Set(floats, top))));
    while (logits[id] != top)
        id++;
    return id;
}

} // namespace highway_peer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace highway_peer {

HWY_EXPORT(pack);
HWY_EXPORT(weigh);
HWY_EXPORT(argmax);

enum class Method { sort, partial_sort, select, argmax };

// A better target has a lower bit.
int64_t targets_above(const char *isa) {
    if (std::strcmp(isa, "avx2") == 0)
        return HWY_AVX2 - 1;
    return std::strcmp(isa, "neon") == 0 ? HWY_ALL_SVE : 0;
}

template <Method method> class Peer {
  public:
    explicit Peer(const cell &cell)
        : keys(cell.vocab + HWY_MAX_BYTES), weights(cell.vocab + HWY_MAX_BYTES) {
        // Highway's choice is process-wide, but a worker has one contender open at a time.
        hwy::DisableTargets(targets_above(cell_isa(&cell)));
        hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    }

    void prepare(const call & /*call*/) const {}

    void run(call &call) {
        const float *logits = logits_of(call);
        if (method == Method::argmax) {
            keys[0] = static_cast<int64_t>(HWY_DYNAMIC_DISPATCH(argmax)(logits, call.batch.vocab));
            return;
        }
        HWY_DYNAMIC_DISPATCH(pack)(logits, call.batch.vocab, keys.data());
        rank_keys(call.batch.vocab, call.width);
        if (call.cell->job == JOB_TOP_K)
            return;
        const auto scale = static_cast<float>(1 / call.params->temperature);
        const float total = HWY_DYNAMIC_DISPATCH(weigh)(keys.data(), call.width, logits[id_at(0)],
                                                        scale, weights.data());
        call.ids[0] = id_at(draw_rank(call, total, [&](size_t rank) { return weights[rank]; }));
    }

    void collect(call &call) const {
        if (method == Method::argmax) {
            call.ids[0] = id_at(0);
            call.kept = 1;
        }
        for (size_t rank = 0; call.cell->job == JOB_TOP_K && rank < call.width; rank++)
            call.ids[rank] = id_at(rank);
    }

  private:
    int32_t id_at(size_t rank) const { return static_cast<int32_t>(keys[rank] & INT32_MAX); }

    void rank_keys(size_t vocab, size_t k) {
        const hwy::SortDescending order;
        if (method == Method::sort || k == vocab) {
            hwy::VQSort(keys.data(), vocab, order);
        } else if (method == Method::partial_sort) {
            hwy::VQPartialSort(keys.data(), vocab, k, order);
        } else {
            hwy::VQSelect(keys.data(), vocab, k - 1, order);
            hwy::VQSort(keys.data(), k - 1, order);
        }
    }

    hwy::AlignedVector<int64_t> keys;
    hwy::AlignedVector<float> weights;
};

bool finds_best(const contender * /*self*/, const cell *cell) {
    return cell->temperature == 0 ? is_one_plain_row(cell, DRAWING_JOBS & ~JOB(REQUEST))
                                  : is_one_plain_row(cell, JOB(TOP_K)) && cell->k == 1;
}

template <Supports supports> bool with_vectors(const contender *self, const cell *cell) {
    return supports(self, cell) && std::strcmp(cell_isa(cell), "scalar") != 0;
}

} // namespace highway_peer

using namespace highway_peer;
const contender hwy_sort_peer = peer_of<Peer<Method::sort>>(with_vectors<sorts>);
const contender hwy_partial_sort_peer = peer_of<Peer<Method::partial_sort>>(with_vectors<selects>);
const contender hwy_select_peer = peer_of<Peer<Method::select>>(with_vectors<selects>);
const contender hwy_argmax_peer = peer_of<Peer<Method::argmax>>(with_vectors<finds_best>);
#endif
