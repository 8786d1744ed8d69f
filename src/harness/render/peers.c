/* What `topkp peers` shows. */
#include "harness/render/json.h"
#include "harness/render/views.h"
#include "harness/render/wording.h"

#include <math.h>

static void add_job_entry(struct document *document, const struct results *results,
                          const struct cell *cell) {
    const char *contender = contender_title(cell);
    struct names parts = {0};
    APPEND(parts, job_text(cell));
    APPEND(parts, unusual_phrases(cell, AXIS_BIT(vocab) | AXIS_BIT(dist), ""));
    APPEND(parts, running_text(results, cell));
    APPEND(parts, same_text(contender, "auto") ? "" : format_text("by %s", contender));
    add_entry(document, "%s", join_text(", ", parts));
}

static void add_row(struct document *document, const struct peer_table *table,
                    const struct peer_row *row) {
    add_job_entry(document, table->results, &row->ours->cell);
    FOR_EACH (library, table->libraries)
        add_entry(document, "%s", microseconds_text(fastest_peer(table, row, *library)));
    add_entry(document, "%s", microseconds_text(row->ours));
    if (row->best_peer)
        add_entry(document, "%s%s",
                  row->verdict == VERDICT_SLOWER ? "slower: " : verdict_mark(row->verdict),
                  ratio_text(row->speedup.value));
    else
        add_empty_entries(document, 1);
    add_entry(document, "%s", ratio_text(row->over_limit));
}

static void add_each_peer(struct document *document, const struct peer_table *table) {
    add_heading(document, "each", "Every peer");
    add_table(document, "*job|peer|>µs a row");
    FOR_EACH (row, table->rows)
        FOR_EACH (peer, row->peers) {
            add_job_entry(document, table->results, &row->ours->cell);
            add_entry(document, "%s", contender_title(&(*peer)->cell));
            add_entry(document, "%s", microseconds_text(*peer));
        }
}

void word_peers(struct document *document, const struct peer_table *table, struct names lacking,
                bool each_peer) {
    const struct machine *machine = &table->results->machine;
    struct cell usual = usual_cell(JOB_TOP_K);
    add_text(document,
             "Median µs a row on %s (%s); each library's fastest call. Unless a line says "
             "otherwise, the rows are %s.",
             machine->cpu, best_isa_of(machine),
             phrases_of(&usual, AXIS_BIT(vocab) | AXIS_BIT(dist)));
    FOR_EACH (library, lacking)
        add_text(document, "This build lacks %s, so the ratios flatter us; scripts/peers adds it.",
                 *library);
    add_table(document, "*job");
    FOR_EACH (library, table->libraries)
        add_column(document, ">", *library);
    add_columns(document, ">topkp|>ratio|>over limit");
    FOR_EACH (row, table->rows)
        add_row(document, table, row);
    add_text(document, "The ratio is the best peer's time over topkp's; " VERDICT_MARKS_KEY
                       " The limit is a bare pass that reads the row, takes its exp or copies it, "
                       "as the job needs.");
    add_text(document, "%s", steadiness_text(&table->steadiness));
    if (each_peer)
        add_each_peer(document, table);
    word_faults(document, table->results);
}

static json_t *row_to_json(const struct peer_row *row) {
    struct measurements others = {0};
    if (row->read)
        APPEND(others, (struct measurement *)row->read);
    if (row->limit && row->limit != row->read)
        APPEND(others, (struct measurement *)row->limit);
    FOR_EACH (peer, row->peers)
        APPEND(others, *peer);
    json_t *object =
        json_pack("{so so so}", "ours", measurement_to_json(row->ours), "others",
                  measurements_to_json(others), "over_limit", real_to_json(row->over_limit));
    if (!row->best_peer)
        return object;
    return merged(object, json_pack("{ss so ss}", "best_peer", row->best_peer->cell.contender,
                                    "speedup", estimate_to_json(row->speedup), "verdict",
                                    verdict_names[row->verdict]));
}

json_t *peers_to_json(const struct peer_table *table) {
    return merged(setup_to_json(table->results, &table->steadiness),
                  json_pack("{so}", "rows", JSON_ARRAY_OF(row, table->rows, row_to_json(row))));
}
