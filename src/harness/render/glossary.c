/* What a reader who has never heard of topkp needs beside a report. */
#include "harness/model/parse.h"
#include "harness/render/sections.h"

static const char *const job_summaries[JOB_COUNT] = {
    [JOB_TOP_K] = "finds the k largest logits, in order",
    [JOB_TOP_P] = "keeps the fewest best tokens whose probabilities add up to p, and draws one",
    [JOB_CHAIN] = "top-k, temperature and top-p, then a draw",
    [JOB_REQUEST] = "a server's whole request: logit biases and penalties, then the chain",
    [JOB_MIN_P] = "keeps the tokens at least min-p times as likely as the best, and draws one",
    [JOB_DRAW] = "draws a token from the whole row",
    [JOB_APPLY] = "top-k and top-p, written out as a masked row",
    [JOB_SOFTMAX] = "turns a row of logits into probabilities",
    [JOB_CUMSUM] = "the running sum of a row",
};

/* The values that the cells have on an axis, those of the limits aside. */
static struct values values_used(const struct results *results, enum axis_id axis) {
    struct values values = {0};
    FOR_EACH (each, results->measurements)
        if ((*each)->cell.job != JOB_LIMIT)
            add_value(&values, cell_get(&(*each)->cell, &axes[axis]));
    return values;
}

static void add_jobs(struct document *document, const struct results *results) {
    struct values jobs = values_used(results, AXIS_job);
    add_heading(document, "jobs", "The jobs");
    add_table(document, "*job|what it does");
    FOR_EACH (value, jobs) {
        enum job job = (enum job)value->number;
        add_entry(document, "%s", job_title(job));
        add_entry(document, "%s", job_summaries[job] ? job_summaries[job] : "");
    }
    struct values caches = values_used(results, AXIS_cache);
    if (caches.count > 0 && LAST(caches).number != CACHE_WARM)
        add_text(document, "The caches are warm unless a row says otherwise. The states are %s.",
                 axes[AXIS_cache].help);
}

static const char *summary_of(const struct description *description) {
    if (!description)
        return "";
    return *description->compiler ? format_text("%s; built by %s %s", description->summary,
                                                description->compiler, description->flags)
                                  : description->summary;
}

static void add_contenders(struct document *document, const struct results *results) {
    add_heading(document, "contenders", "The contenders");
    add_text(document,
             "A kernel is one of topkp's own algorithms, a peer is another library's, and "
             "a plug-in is code that was handed to this run.%s",
             *results->question.first ? ""
                                      : " Peers are shown beside the winner, and cannot be it.");
    add_table(document, "*contender|kind|how it works");
    const enum contender_kind kinds[] = {CONTENDER_KERNEL, CONTENDER_PLUGIN, CONTENDER_PEER};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct values names = {0};
        FOR_EACH (each, results->measurements)
            if ((*each)->kind == kinds[i])
                add_value(&names, cell_get(&(*each)->cell, &axes[AXIS_contender]));
        FOR_EACH (name, names) {
            add_entry(document, "%s", name->name);
            add_entry(document, "%s", contender_kind_names[kinds[i]]);
            add_entry(document, "%s",
                      summary_of(find_description(results->contenders, name->name)));
        }
    }
}

static bool is_synthetic(const struct description *rows) {
    return rows && !same_text(rows->group, "file") && !same_text(rows->group, "real");
}

static const char *provenance_of(const struct description *rows) {
    if (is_synthetic(rows))
        return "synthetic";
    return rows && same_text(rows->group, "real") ? "a real model's" : "from a file";
}

void word_synthetic_rows(struct document *document, const struct results *results) {
    struct values names = values_used(results, AXIS_dist);
    struct names others = {0};
    FOR_EACH (name, names)
        if (!is_synthetic(find_description(results->distributions, name->name)))
            APPEND(others, name->name);
    if (others.count > 0 && others.count == names.count)
        add_text(document, "The rows of logits are not topkp's synthetic ones: they come from %s.",
                 join_text(", ", others));
    else
        add_text(document, "The rows of logits are synthetic%s%s.",
                 others.count ? ", except for " : "", join_text(", ", others));
}

static void add_rows(struct document *document, const struct results *results) {
    struct values names = values_used(results, AXIS_dist);
    add_heading(document, "rows", "The rows");
    add_table(document, "*rows|origin|what they are");
    FOR_EACH (name, names) {
        const struct description *rows = find_description(results->distributions, name->name);
        add_entry(document, "%s", name->name);
        add_entry(document, "%s", provenance_of(rows));
        add_entry(document, "%s", summary_of(rows));
    }
}

static void add_fact(struct document *document, const char *name, const char *value) {
    if (!*value)
        return;
    add_entry(document, "%s", name);
    add_entry(document, "%s", value);
}

static void add_machine(struct document *document, const struct results *results) {
    const struct machine *machine = &results->machine;
    add_heading(document, "machine", "Machine and build");
    add_table(document, "*what|value");
    add_fact(document, "processor", machine->cpu);
    add_fact(document, "kind of core", machine->core_kind);
    add_fact(document, "instruction sets", machine->isas);
    add_fact(document, "system", machine->os);
    add_fact(document, "thread", machine->pinned ? "pinned" : "not pinned");
    add_fact(document, "topkp", results->build.version);
    add_fact(document, "compiler", results->build.compiler);
    add_fact(document, "flags", results->build.flags);
    add_fact(document, "libraries", results->build.libraries);
    add_fact(document, "date", results->date);
    add_fact(document, "command", results->command);
}

void word_glossary(struct document *document, const struct results *results) {
    add_jobs(document, results);
    add_contenders(document, results);
    add_rows(document, results);
    add_machine(document, results);
}
