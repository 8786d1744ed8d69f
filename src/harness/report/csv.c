#include "harness/report/csv.h"

#include "harness/support/dtypes.h"

#include <string.h>

/* A spreadsheet would run text that starts like a formula; the apostrophe keeps it text. */
static void print_text(const char *text, FILE *stream) {
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"", stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', stream);
}

void print_csv_header(FILE *stream) {
    fputs("sweep,cpu,job,contender,isa,dist,half,dtype,cache,vocab,k,p,min_p,temperature,batch,"
          "threads,buckets,bucket_low,bucket_high,median_us,spread,tail_us,fault\n",
          stream);
}

static void print_row(const struct results *results, const struct measurement *item, FILE *stream) {
    const struct cell *cell = &item->cell;
    const char *const texts[] = {results->label,
                                 results->machine.cpu,
                                 job_names[cell->job],
                                 cell->contender,
                                 cell->isa,
                                 cell->dist,
                                 half_names[cell->half],
                                 dtype_name(cell->dtype),
                                 cache_state_names[cell->cache]};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        print_text(texts[i], stream);
        fputc(',', stream);
    }
    fprintf(stream, "%zu,%lld,%.15g,%.15g,%.15g,%zu,%zu,%zu,%.15g,%.15g,", cell->vocab,
            (long long)cell->k, cell->p, cell->min_p, cell->temperature, cell->batch, cell->threads,
            cell->bucket_count, cell->bucket_low, cell->bucket_high);
    if (item->outcome == OUTCOME_TIMED) {
        fprintf(stream, "%.6g,%.3g,%.6g,", item->median, item->spread, item->tail);
    } else {
        fputs(",,,", stream);
        print_text(item->fault, stream);
    }
    fputc('\n', stream);
}

void print_csv_rows(const struct results *results, FILE *stream) {
    for (size_t i = 0; i < results->count; i++)
        print_row(results, &results->items[i], stream);
}
