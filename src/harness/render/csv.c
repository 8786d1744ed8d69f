/* A report's CSV. Spreadsheets rely on the order of its columns, so new ones go at the end. */
#include "harness/render/report.h"

/* The axes that stand before the times. All others follow them, in the table's order. */
static const enum axis_id leading_axes[] = {
    AXIS_job,   AXIS_contender, AXIS_isa,     AXIS_dist,        AXIS_half,  AXIS_dtype,
    AXIS_cache, AXIS_vocab,     AXIS_k,       AXIS_p,           AXIS_min_p, AXIS_temperature,
    AXIS_batch, AXIS_threads,   AXIS_buckets, AXIS_bucket_range};

/* A spreadsheet would run text that starts like a formula; the apostrophe keeps it text. */
static void print_text(const char *text, FILE *stream) {
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"", stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', stream);
}

/* With no cell, the axis's title. */
static void print_axis(const struct axis *axis, const struct cell *cell, FILE *stream) {
    fputc(',', stream);
    if (!cell && axis->type == TYPE_RANGE)
        fprintf(stream, "%s,%s", axis->stored_as[0], axis->stored_as[1]);
    else if (!cell)
        fputs(axis->key, stream);
    else if (axis->type == TYPE_RANGE)
        fprintf(stream, "%.15g,%.15g", cell_get(cell, axis).number, cell_get(cell, axis).high);
    else if (is_numeric(axis))
        fprintf(stream, "%.15g", cell_get(cell, axis).number);
    else
        print_text(value_text(axis, cell_get(cell, axis)), stream);
}

static void print_times(const struct measurement *measurement, FILE *stream) {
    if (!measurement) {
        fputs(",median_us,spread,tail_us,fault,low_us,high_us", stream);
    } else if (is_timed(measurement)) {
        struct estimate time = estimate_median(times_of(measurement->samples));
        fprintf(stream, ",%.6g,%.3g,%.6g,,%.6g,%.6g", measurement->median, measurement->spread,
                measurement->tail, time.low, time.high);
    } else {
        fputs(",,,,", stream);
        print_text(measurement->fault ? measurement->fault : "", stream);
        fputs(",,", stream);
    }
}

/* All but the first two columns; their titles for NULL. */
static void print_line(const struct measurement *measurement, FILE *stream) {
    const struct cell *cell = measurement ? &measurement->cell : NULL;
    axis_set printed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(leading_axes); i++) {
        print_axis(&axes[leading_axes[i]], cell, stream);
        printed |= axis_bit(&axes[leading_axes[i]]);
    }
    print_times(measurement, stream);
    FOR_EACH_AXIS_IN (axis, ALL_AXES & ~printed)
        print_axis(axis, cell, stream);
    fputc('\n', stream);
}

void print_csv(struct sweeps sweeps, FILE *stream) {
    fputs("sweep,cpu", stream);
    print_line(NULL, stream);
    FOR_EACH (findings, sweeps)
        FOR_EACH (each, findings->results->measurements) {
            print_text(findings->results->label, stream);
            fputc(',', stream);
            print_text(findings->results->machine.cpu, stream);
            print_line(*each, stream);
        }
}
