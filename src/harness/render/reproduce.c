/* What `topkp reproduce` shows. */
#include "harness/model/published.h"
#include "harness/render/json.h"
#include "harness/render/sections.h"
#include "harness/render/wording.h"

const char *published_text(const struct published_check *check) {
    static const char *const verdicts[] = {[PUBLISHED_BELOW] = "is below",
                                           [PUBLISHED_MATCHES] = "matches",
                                           [PUBLISHED_EXCEEDS] = "exceeds",
                                           [PUBLISHED_UNCLEAR] = "is too unsure to set against"};
    struct estimate ratio = check->headline->ratio;
    return format_text("At k = %s of %s normal logits, llama.cpp's bucket sort is %s as fast as "
                       "std::partial_sort here (95%% interval %s to %s). That %s the published %s.",
                       number_text(PUBLISHED_K), number_text(PUBLISHED_VOCAB),
                       ratio_text(ratio.value), ratio_text(ratio.low), ratio_text(ratio.high),
                       verdicts[check->verdict], ratio_text(PUBLISHED_SPEEDUP));
}

static void add_speedup_entries(struct document *document, const struct speedup *speedup) {
    add_entry(document, "%s", microseconds_text(speedup->heap));
    add_entry(document, "%s", microseconds_text(speedup->challenger));
    add_entry(document, "%s", ratio_text(speedup->ratio.value));
}

static void add_curves(struct document *document, const struct speedups *curves) {
    add_heading(document, "curve", "The curve");
    add_table(document, "*>k");
    for (size_t i = 0; i < REPRODUCED_VOCABS; i++)
        add_columns(document, format_text(">heap µs|>buckets µs|>at %s|>published",
                                          number_text((double)reproduced_vocabs[i])));
    for (size_t point = 0; point < PUBLISHED_POINTS; point++) {
        add_entry(document, "%s", number_text((double)published_curve[point].k));
        for (size_t i = 0; i < REPRODUCED_VOCABS; i++) {
            const struct speedup *speedup = &curves[i].items[point];
            add_speedup_entries(document, speedup);
            add_entry(document, "%s", speedup->published ? ratio_text(speedup->published) : "");
        }
    }
    add_text(document,
             "Up to k = %d the published code falls back on the heap, so that line is the same "
             "code twice. Figures were published for %s logits only.",
             PUBLISHED_THRESHOLD, number_text(PUBLISHED_VOCAB));
}

static void add_crossovers(struct document *document, const struct crossover *crossovers) {
    add_heading(document, "crossover", "Where the buckets, if forced, overtake the heap");
    add_table(document, "*>vocabulary|" THRESHOLD_TITLES "|>llama.cpp's k");
    for (size_t i = 0; i < REPRODUCED_VOCABS; i++) {
        add_entry(document, "%s", number_text((double)reproduced_vocabs[i]));
        if (crossovers[i].best) {
            add_threshold_entries(document, &axes[AXIS_k], crossovers[i].best);
        } else {
            bool is_unsure = crossovers[i].overall == VERDICT_INCONCLUSIVE;
            add_entry(document, "%s", is_unsure ? verdict_names[VERDICT_INCONCLUSIVE] : "none");
            add_empty_entries(document, 2);
        }
        add_entry(document, "%d", PUBLISHED_THRESHOLD);
    }
}

static const char *rows_summary(const struct results *results, const struct speedup *speedup) {
    const struct description *rows =
        find_description(results->distributions, speedup->heap->cell.dist);
    return rows ? rows->summary : "";
}

static void add_variation(struct document *document, const char *change,
                          const struct speedup *speedup) {
    add_entry(document, "%s", change);
    add_entry(document, "%s", number_text((double)speedup->heap->cell.vocab));
    add_entry(document, "%s", number_text((double)speedup->heap->cell.k));
    add_speedup_entries(document, speedup);
}

static void add_variations(struct document *document, const struct reproduction *reproduction) {
    const struct cell *fastest = &reproduction->fastest_kernel.challenger->cell;
    add_heading(document, "variations", "What moves the headline");
    add_table(document, "*change|>logits|>k|>heap µs|>other µs|>speed-up");
    FOR_EACH (speedup, reproduction->other_rows)
        add_variation(document,
                      format_text("%s: %s", speedup->heap->cell.dist,
                                  rows_summary(reproduction->results, speedup)),
                      speedup);
    add_variation(document, "timing the fill, softmax, top-p and draw too",
                  &reproduction->whole_step);
    add_variation(document,
                  format_text("topkp's fastest kernel (%s, %s), from the raw row",
                              fastest->contender, cell_isa(fastest)),
                  &reproduction->fastest_kernel);
}

void word_reproduction(struct document *document, const struct reproduction *reproduction) {
    const struct results *results = reproduction->results;
    add_heading(document, "title", "llama.cpp's bucket sort against std::partial_sort");
    add_text(document, "%s", published_text(&reproduction->check));
    add_text(document, "The rows are normal(0, 3), and only the selection is timed; %s, %s %s. %s",
             results->machine.cpu, results->build.compiler, results->build.flags,
             steadiness_text(&reproduction->steadiness));
    add_curves(document, reproduction->curves);
    add_crossovers(document, reproduction->crossovers);
    add_variations(document, reproduction);
}

static json_t *speedup_to_json(const struct speedup *speedup) {
    const struct cell *cell = &speedup->heap->cell;
    return json_pack("{sI sI ss sf sf sf sf sf sb so}", "vocab", (json_int_t)cell->vocab, "k",
                     (json_int_t)cell->k, "dist", cell->dist, "speedup", speedup->ratio.value,
                     "low", speedup->ratio.low, "high", speedup->ratio.high, "heap_us",
                     speedup->heap->median, "challenger_us", speedup->challenger->median,
                     "fallback", speedup->is_fallback, "published",
                     speedup->published ? json_real(speedup->published) : json_null());
}

json_t *reproduction_to_json(const struct reproduction *reproduction) {
    const struct results *results = reproduction->results;
    json_t *rows = json_array();
    json_t *crossovers = json_array();
    for (size_t i = 0; i < REPRODUCED_VOCABS; i++) {
        const struct crossing *best = reproduction->crossovers[i].best;
        FOR_EACH (speedup, reproduction->curves[i])
            json_array_append_new(rows, speedup_to_json(speedup));
        json_array_append_new(crossovers,
                              json_pack("{sI so}", "vocab", (json_int_t)reproduced_vocabs[i], "k",
                                        best ? estimate_to_json(best->threshold) : json_null()));
    }
    json_t *headline =
        merged(speedup_to_json(reproduction->check.headline),
               json_pack("{ss}", "verdict", published_verdict_names[reproduction->check.verdict]));
    json_t *other_rows =
        JSON_ARRAY_OF(speedup, reproduction->other_rows,
                      merged(speedup_to_json(speedup),
                             json_pack("{ss}", "summary", rows_summary(results, speedup))));
    const struct cell *kernel = &reproduction->fastest_kernel.challenger->cell;
    json_t *fastest =
        merged(speedup_to_json(&reproduction->fastest_kernel),
               json_pack("{ss ss}", "kernel", kernel->contender, "isa", cell_isa(kernel)));
    return merged(json_pack("{so so so so so so}", "headline", headline, "rows", rows, "crossovers",
                            crossovers, "other_rows", other_rows, "whole_step",
                            speedup_to_json(&reproduction->whole_step), "fastest_kernel", fastest),
                  setup_to_json(results, &reproduction->steadiness));
}
