#include "harness/measure/reproduction.h"

#include "harness/analysis/naming.h"
#include "harness/analysis/series.h"
#include "harness/measure/progress.h"
#include "harness/results/published.h"

#include <math.h>

enum { LLAMA_3_VOCAB = 128256, CROSSOVER_POINTS = 17, MAX_KERNELS = 32, PARTS = 5 };

/* Once a measuring fails, the later ones do nothing and every part comes out NULL. */
struct session {
    struct bench *bench;
    struct effort effort;
    struct failure *failure;
    bool failed;
};

struct pair {
    struct measurement heap, bucket;
};

static bool measure(struct session *session, struct measurement *items, size_t count) {
    session->failed = session->failed || !measure_cells(session->bench, session->effort, items,
                                                        count, session->failure);
    for (size_t index = 0; !session->failed && index < count; index++)
        if (items[index].outcome == OUTCOME_WRONG)
            session->failed =
                !fail(session->failure, "%s gave a wrong answer on %s rows: %s",
                      items[index].cell.contender, items[index].cell.dist, items[index].fault);
    return !session->failed;
}

/* `cell` is the heap's. */
static bool measure_pair(struct session *session, const struct cell *cell, const char *challenger,
                         struct pair *pair) {
    struct measurement items[2] = {{.cell = *cell}, {.cell = *cell}};
    cell_set_contender(&items[1].cell, challenger);
    bool ok = measure(session, items, 2);
    *pair = (struct pair){items[0], items[1]};
    return ok;
}

static json_t *speedup_to_json(const struct measurement *heap, const struct measurement *other) {
    struct estimate speedup = estimate_paired_ratio(samples_of(heap), samples_of(other));
    return json_pack("{sI sI ss sf sf sf sf sf}", "vocab", (json_int_t)heap->cell.vocab, "k",
                     (json_int_t)heap->cell.k, "dist", heap->cell.dist, "speedup", speedup.value,
                     "low", speedup.low, "high", speedup.high, "heap_us", heap->median,
                     "challenger_us", other->median);
}

/* As published: up to the threshold, the challenger is the heap itself. */
static json_t *measure_speedup(struct session *session, const struct cell *cell) {
    struct pair pair;
    bool falls_back = cell->k <= PUBLISHED_THRESHOLD;
    if (!measure_pair(session, cell, falls_back ? "llama_heap" : "llama_bucket", &pair))
        return NULL;
    return merge_json(speedup_to_json(&pair.heap, &pair.bucket),
                      json_pack("{sb}", "fallback", falls_back));
}

static void add_curve(struct session *session, size_t vocab, json_t **rows) {
    struct cell cell = published_cell("llama_heap");
    cell.vocab = vocab;
    for (size_t index = 0; index < PUBLISHED_POINTS; index++) {
        const struct published_point *point = &published_curve[index];
        cell.k = point->k;
        json_t *published = vocab == PUBLISHED_VOCAB ? json_real(point->speedup) : json_null();
        append_json(rows, merge_json(measure_speedup(session, &cell),
                                     json_pack("{so}", "published", published)));
    }
}

static json_t *headline_of(const json_t *rows) {
    for (size_t index = 0; index < PUBLISHED_POINTS; index++) {
        json_t *row = json_array_get(rows, index);
        double speedup = json_number_value(json_object_get(row, "speedup"));
        if (published_curve[index].k == PUBLISHED_K)
            return merge_json(json_copy(row),
                              json_pack("{ss}", "verdict", published_verdict(speedup)));
    }
    return NULL;
}

static json_t *measure_crossover(struct session *session, size_t vocab) {
    static const char *const names[] = {"llama_heap", "llama_bucket"};
    struct pair pairs[CROSSOVER_POINTS];
    struct duel_point points[CROSSOVER_POINTS];
    struct cell cell = published_cell(names[0]);
    cell.vocab = vocab;
    for (int index = 0; index < CROSSOVER_POINTS; index++) {
        struct pair *pair = &pairs[index];
        cell.k = lround(8 * exp2(index / 2.0));
        if (!measure_pair(session, &cell, names[1], pair))
            return NULL;
        points[index] =
            (struct duel_point){(double)cell.k, samples_of(&pair->heap), samples_of(&pair->bucket)};
    }
    struct crossover found;
    find_crossover(&(struct duel){TKP_SLOT_TOP_K, points, CROSSOVER_POINTS, true}, &found);
    return json_pack("{sI so}", "vocab", (json_int_t)vocab, "k",
                     found.has_threshold ? estimate_to_json(found.crossings[found.chosen].at)
                                         : json_null());
}

static void add_other_rows(struct session *session, const struct dist *dist, json_t **list) {
    struct cell cell = published_cell("llama_heap");
    cell_set_dist(&cell, dist->name);
    cell.vocab = dist->vocab ? dist->vocab : cell.vocab;
    cell.k = (size_t)cell.k < cell.vocab ? cell.k : (int64_t)cell.vocab;
    append_json(list, merge_json(measure_speedup(session, &cell),
                                 json_pack("{ss}", "summary", dist->summary)));
}

static json_t *measure_other_rows(struct session *session) {
    static const char *const generated[] = {"uniform", "unit", "shifted", NULL};
    const struct workload *workload = session->bench->workload;
    json_t *list = json_array();
    for (size_t index = 0; workload_dist(workload, index); index++) {
        const struct dist *dist = workload_dist(workload, index);
        if (dist->vocab || name_index(generated, dist->name) >= 0)
            add_other_rows(session, dist, &list);
    }
    return list;
}

/* Filling the records, the selection, a softmax, top-p and the draw. */
static json_t *measure_whole_step(struct session *session) {
    struct cell cell = published_cell("llama_heap");
    struct cell chain = cell_default(JOB_CHAIN);
    cell.job = JOB_CHAIN;
    cell.p = chain.p;
    cell.temperature = chain.temperature;
    return measure_speedup(session, &cell);
}

static json_t *measure_fastest_kernel(struct session *session) {
    struct measurement items[1 + MAX_KERNELS] = {{.cell = published_cell("llama_heap")}};
    size_t count = 1;
    for (size_t index = 0; index < MAX_KERNELS && tkp_kernel_name(index); index++) {
        items[count].cell = published_cell(tkp_kernel_name(index));
        count += cell_is_supported(&items[count].cell);
    }
    if (!measure(session, items, count))
        return NULL;
    const struct measurement *best = &items[1];
    for (size_t index = 2; index < count; index++)
        if (items[index].median < best->median)
            best = &items[index];
    return merge_json(speedup_to_json(&items[0], best),
                      json_pack("{ss ss}", "kernel", best->cell.contender, "isa", best->cell.isa));
}

json_t *reproduce(struct bench *bench, struct effort effort, struct failure *failure) {
    static const size_t vocabs[] = {PUBLISHED_VOCAB, LLAMA_3_VOCAB};
    struct session session = {bench, effort, failure, false};
    struct progress progress = progress_start("measuring");
    json_t *rows = json_array();
    json_t *crossovers = json_array();
    for (int index = 0; index < 2; index++) {
        add_curve(&session, vocabs[index], &rows);
        progress_update(&progress, (2.0 * index + 1) / PARTS);
        append_json(&crossovers, measure_crossover(&session, vocabs[index]));
        progress_update(&progress, (2.0 * index + 2) / PARTS);
    }
    json_t *headline = headline_of(rows);
    json_t *other_rows = measure_other_rows(&session);
    json_t *whole_step = measure_whole_step(&session);
    json_t *fastest = measure_fastest_kernel(&session);
    progress_clear(&progress);

    struct build build = this_build();
    json_t *findings = json_pack("{so so so so so so so so}", "headline", headline, "rows", rows,
                                 "crossovers", crossovers, "other_rows", other_rows, "whole_step",
                                 whole_step, "fastest_kernel", fastest, "machine",
                                 machine_to_json(&bench->machine), "build", build_to_json(&build));
    if (!findings && !session.failed)
        fail(failure, "out of memory");
    return findings;
}
