#include "harness/render/wording.h"

#include "kernels/half.h"

static const char *both(const char *first, const char *second) {
    return format_text("%s%s%s", first, *first && *second ? ", " : "", second);
}

static axis_set running_axes(void) { return axes_with_role(ROLE_VARIANT) | AXIS_BIT(cache); }

const char *parameters_text(const struct cell *cell) {
    const axis_set always_named = AXIS_BIT(job) | AXIS_BIT(vocab) | AXIS_BIT(dist);
    return unusual_phrases(cell, task_axes(cell) & ~always_named & ~running_axes(), "");
}

const char *running_text(const struct results *results, const struct cell *cell) {
    return unusual_phrases(cell, running_axes(), best_isa_of(&results->machine));
}

const char *conditions_text(const struct results *results, const struct cell *cell) {
    return both(parameters_text(cell), running_text(results, cell));
}

/* "top-k, k 40" would stutter. */
const char *job_text(const struct cell *cell) {
    const struct axis *along = series_axis(cell);
    const char *title = job_title(cell->job);
    const char *rest = both(phrases_of(cell, along ? axis_bit(along) : 0), parameters_text(cell));
    size_t repeated = strcspn(rest, " ");
    bool stutters = *rest && ends_with(title, format_text("%.*s", (int)repeated, rest));
    return stutters ? format_text("%s%s", title, rest + repeated) : both(title, rest);
}

const char *rows_text(const struct results *results, const struct cell *cell) {
    return both(cell->dist, conditions_text(results, cell));
}

const char *task_text(const struct results *results, const struct cell *cell) {
    return format_text("%s, %s, %s", job_title(cell->job), phrases_of(cell, AXIS_BIT(vocab)),
                       rows_text(results, cell));
}

const char *place_text(const struct axis *axis, double value) {
    return axis ? format_text("%s = %s", axis->title, number_text(value)) : "";
}

const char *division_text(const struct axis *axis, struct division division) {
    struct names parts = {0};
    FOR_EACH (stretch, division)
        APPEND(parts, stretch == &LAST(division) ? stretch->line->name
                                                 : format_text("%s up to %s", stretch->line->name,
                                                               place_text(axis, stretch->up_to)));
    return join_text(", then ", parts);
}

const char *span_text(double low, double high) {
    return format_text("%s–%s", number_text(low), number_text(high));
}

const char *bare_time_text(double microseconds) {
    return split_text(time_text(microseconds), " ").items[0];
}

const char *microseconds_text(const struct measurement *measurement) {
    if (!is_timed(measurement))
        return measurement && measurement->fault ? "wrong" : "";
    return bare_time_text(measurement->median);
}

const char *verdict_mark(enum verdict verdict) {
    return verdict == VERDICT_TIE ? "≈ " : verdict == VERDICT_INCONCLUSIVE ? "? " : "";
}

double nanoseconds_a_logit(const struct cell *task, double microseconds) {
    return 1000 * microseconds / (double)task->vocab;
}

double gigabytes_a_second(const struct cell *task, double microseconds) {
    return (double)tkp_dtype_size(task->dtype) / nanoseconds_a_logit(task, microseconds);
}

const char *steadiness_text(const struct steadiness *steadiness) {
    const char *core = "";
    if (steadiness->knows_preemption)
        core = format_text(", and other work took %s of the timed core",
                           percent_text(steadiness->lost_share));
    const char *sequel = "";
    if (steadiness->state == MACHINE_BUSY)
        sequel = steadiness->preempted_share < 0.0005
                     ? " The few calls that it interrupted were taken again."
                     : format_text(" The %s of calls that it interrupted were taken again.",
                                   percent_text(steadiness->preempted_share));
    if (steadiness->state == MACHINE_NOISY)
        sequel = " Close results are unsure: measure again when it is idle, or pick another core "
                 "with --cpu.";
    return format_text("The machine was %s: repeated timings typically spread by %s%s.%s",
                       machine_state_names[steadiness->state], percent_text(steadiness->spread),
                       core, sequel);
}

void add_task_entries(struct document *document, const struct results *results,
                      const struct cell *cell) {
    add_entry(document, "%s", job_title(cell->job));
    add_entry(document, "%s", number_text((double)cell->vocab));
    add_entry(document, "%s", rows_text(results, cell));
}

void add_axis_columns(struct document *document, axis_set columns) {
    FOR_EACH_AXIS_IN (axis, columns)
        add_column(document, axis->type == TYPE_NAME || axis->choices ? "*" : "*>", axis->title);
}

void add_axis_entries(struct document *document, const struct cell *cell, axis_set columns,
                      axis_set filled) {
    FOR_EACH_AXIS_IN (axis, columns)
        add_entry(document, "%s",
                  filled & axis_bit(axis) ? value_title(axis, cell_get(cell, axis)) : "");
}

void add_origin_entries(struct document *document, const struct results *results) {
    add_entry(document, "%s%s", results->label, results->complete ? "" : " (cut short)");
    add_entry(document, "%s", results->machine.cpu);
    add_entry(document, "%s", best_isa_of(&results->machine));
    add_entry(document, "%s", results->build.compiler);
    add_entry(document, "%s %.8s", results->build.version, results->build.id);
    add_entry(document, "%.10s", results->date);
}

void add_threshold_entries(struct document *document, const struct axis *axis,
                           const struct crossing *crossing) {
    add_entry(document, "%s", place_text(axis, crossing->threshold.value));
    add_entry(document, "%s", span_text(crossing->threshold.low, crossing->threshold.high));
    add_entry(document, "%s", span_text(crossing->tie_low, crossing->tie_high));
}

void add_ratio_entries(struct document *document, struct estimate ratio) {
    add_entry(document, "%s", ratio_text(ratio.value));
    add_entry(document, "%s–%s", ratio_text(ratio.low), ratio_text(ratio.high));
}

void add_empty_entries(struct document *document, size_t count) {
    while (count--)
        add_entry(document, "%s", "");
}

void word_faults(struct document *document, const struct results *results) {
    bool has_table = false;
    FOR_EACH (each, results->measurements) {
        if (!(*each)->fault)
            continue;
        if (!has_table) {
            add_heading(document, "wrong", "Wrong answers");
            add_text(document, "These cells were not timed, and cannot win.%s",
                     has_wrong_kernel(results)
                         ? " 'topkp check' says more about topkp's own kernels."
                         : "");
            add_table(document, "*cell|fault");
            has_table = true;
        }
        add_entry(document, "%s", cell_name(&(*each)->cell));
        add_entry(document, "%s", (*each)->fault);
    }
}
