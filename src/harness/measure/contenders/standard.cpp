// The peers that need only the C++ library: its selections, and llama.cpp's published pair.
#include "harness/measure/contenders/adapter.hpp"
#include "kernels/buckets.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

struct Record {
    int32_t id;
    float logit;
    float p;
};

constexpr auto better = [](const Record &a, const Record &b) { return a.logit > b.logit; };

// Each selection leaves the best k of the records first, in rank order.
struct Selection {
    explicit Selection(const cell & /*cell*/) {}
};

struct Sort : Selection {
    using Selection::Selection;
    void operator()(Record *first, Record *last, size_t /*k*/) const {
        std::sort(first, last, better);
    }
};

struct PartialSort : Selection {
    using Selection::Selection;
    void operator()(Record *first, Record *last, size_t k) const {
        if (first + k == last)
            std::sort(first, last, better);
        else
            std::partial_sort(first, first + k, last, better);
    }
};

struct NthElement : Selection {
    using Selection::Selection;
    void operator()(Record *first, Record *last, size_t k) const {
        std::nth_element(first, first + k - 1, last, better);
        std::sort(first, first + k - 1, better);
    }
};

class BucketSort {
  public:
    explicit BucketSort(const cell &cell)
        : scale(bucket_scale_of(cell.buckets, static_cast<float>(cell.bucket_range.low),
                                static_cast<float>(cell.bucket_range.high))),
          buckets(cell.vocab), histogram(scale.count), places(scale.count), scattered(cell.vocab) {}

    void operator()(Record *first, Record *last, size_t k) {
        const size_t cut = scatter(first, static_cast<size_t>(last - first), k);
        Record *start = scattered.data();
        for (size_t bucket = scale.count - 1; bucket > cut; start += histogram[bucket--])
            std::sort(start, start + histogram[bucket], better);
        std::partial_sort(start, scattered.data() + k, start + histogram[cut], better);
        std::copy_n(scattered.data(), k, first);
    }

  private:
    // Moves the buckets that hold the best k into `scattered`, and returns the lowest of them.
    size_t scatter(const Record *records, size_t count, size_t k) {
        const bucket_scale local_scale = scale;
        std::fill(histogram.begin(), histogram.end(), 0);
        for (size_t index = 0; index < count; index++) {
            const uint16_t bucket = bucket_of(local_scale, records[index].logit);
            buckets[index] = bucket;
            histogram[bucket]++;
        }
        const size_t cut = bucket_cut(histogram.data(), scale.count, k);
        bucket_starts(histogram.data(), scale.count, cut, places.data());
        for (size_t index = 0; index < count; index++)
            if (buckets[index] >= cut)
                scattered[places[buckets[index]]++] = records[index];
        return cut;
    }

    bucket_scale scale;
    std::vector<uint16_t> buckets;
    std::vector<uint32_t> histogram, places;
    std::vector<Record> scattered;
};

class RecordPeer {
  public:
    explicit RecordPeer(const cell &cell) : records(cell.vocab) {}

    void prepare(const call & /*call*/) {}

    void collect(call &call) const {
        for (size_t rank = 0; call.cell->job == JOB_TOP_K && rank < call.width; rank++)
            call.ids[rank] = records[rank].id;
    }

  protected:
    void draw_if_asked(call &call) {
        if (call.cell->job == JOB_TOP_K)
            return;
        const float best = records[0].logit;
        const auto scale = static_cast<float>(1 / call.params->temperature);
        double total = 0;
        for (size_t rank = 0; rank < call.width; rank++) {
            records[rank].p = std::exp((records[rank].logit - best) * scale);
            total += records[rank].p;
        }
        call.ids[0] = records[draw_rank(call, total, [&](size_t at) { return records[at].p; })].id;
    }

    std::vector<Record> records;
};

enum class Fill { timed, untimed_for_top_k };

template <class Select, Fill fill> class SelectingPeer : public RecordPeer {
  public:
    explicit SelectingPeer(const cell &cell)
        : RecordPeer(cell), select(cell), times_fill(fill == Fill::timed || cell.job != JOB_TOP_K) {
    }

    void prepare(const call &call) {
        if (!times_fill)
            fill_records(records.data(), call);
    }

    void run(call &call) {
        if (times_fill)
            fill_records(records.data(), call);
        select(records.data(), records.data() + records.size(), call.width);
        draw_if_asked(call);
    }

  private:
    Select select;
    bool times_fill;
};

// One sift, where std::pop_heap and std::push_heap would take two.
void replace_worst(Record *heap, size_t size, Record record) {
    size_t hole = 0;
    for (size_t child = 1; child < size; hole = child, child = 2 * child + 1) {
        child += child + 1 < size && better(heap[child], heap[child + 1]);
        if (!better(record, heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = record;
}

// Makes a record only of a logit that enters the heap.
class HeapPeer : public RecordPeer {
  public:
    using RecordPeer::RecordPeer;

    void run(call &call) {
        const float *logits = logits_of(call);
        const float *end = logits + call.batch.vocab;
        Record *heap = records.data();
        const size_t k = call.width;
        for (size_t id = 0; id < k; id++)
            heap[id] = {static_cast<int32_t>(id), logits[id], 0};
        std::make_heap(heap, heap + k, better);
        for (const float *next = logits + k;; next++) {
            next = std::find_if(next, end, [worst = heap->logit](float x) { return x > worst; });
            if (next == end)
                break;
            replace_worst(heap, k, {static_cast<int32_t>(next - logits), *next, 0});
        }
        std::sort(heap, heap + k, better);
        draw_if_asked(call);
    }
};

} // namespace

const contender std_sort_peer = peer_of<SelectingPeer<Sort, Fill::timed>>(sorts);
const contender std_partial_sort_peer = peer_of<SelectingPeer<PartialSort, Fill::timed>>(selects);
const contender std_nth_element_peer = peer_of<SelectingPeer<NthElement, Fill::timed>>(selects);
const contender std_heap_peer = peer_of<HeapPeer>(selects);
const contender llama_heap_peer =
    peer_of<SelectingPeer<PartialSort, Fill::untimed_for_top_k>>(selects);
const contender llama_bucket_peer =
    peer_of<SelectingPeer<BucketSort, Fill::untimed_for_top_k>>(selects);
