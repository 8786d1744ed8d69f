#include "table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const struct run *run, const double *sorted, double share) {
    return sorted[(size_t)(share * (double)run->steps)];
}

/* The median first call, or NaN if that route did not do the job. */
static double time_of(const struct run *run, const struct job *job, const char *route) {
    for (size_t who = 0; who < run->count; who++) {
        if (run->contenders[who].job == job && strcmp(run->contenders[who].route, route) == 0)
            return quantile(run, run->timings[who].first, 0.5);
    }
    return NAN;
}

static double percent_of_a_token(const struct run *run, double time) {
    return 100 * time / (time + quantile(run, run->timings[0].model, 0.5));
}

/* Three digits, or a whole number. NaN leaves the cell empty. */
static void print_cell(double value, const char *unit) {
    if (isnan(value))
        printf(",");
    else
        printf(",%.*f%s", value < 9.995 ? 2 : value < 99.95, value, unit);
}

static void print_contender(const struct run *run, size_t who) {
    const struct job *job = run->contenders[who].job;
    const struct timings *timings = &run->timings[who];
    double first = quantile(run, timings->first, 0.5);
    printf("%zu,%s,\"%s\"", run->vocab, job ? job->name : "", run->contenders[who].route);
    print_cell(first, "");
    print_cell(quantile(run, timings->first, 0.25), "");
    print_cell(quantile(run, timings->first, 0.75), "");
    print_cell(quantile(run, timings->again, 0.5), "");
    print_cell(time_of(run, job, THEIR_ROUTE) / first, "");
    print_cell(percent_of_a_token(run, first), "");
    printf("\n");
}

static void print_job(const struct run *run, const struct job *job) {
    double theirs = time_of(run, job, THEIR_ROUTE);
    double raw = job ? time_of(run, job, RAW_ROUTE) : quantile(run, run->timings[0].first, 0.5);
    double sampler = time_of(run, job, SAMPLER_ROUTE);
    printf("%zu,\"%s\"", run->vocab, job ? job->title : "a bare read of the row");
    print_cell(theirs, "");
    print_cell(raw, "");
    print_cell(theirs / raw, "×");
    print_cell(sampler, "");
    print_cell(theirs / sampler, "×");
    print_cell(percent_of_a_token(run, theirs), "%");
    print_cell(percent_of_a_token(run, raw), "%");
    printf("\n");
}

void print_titles(bool summary) {
    if (summary)
        puts("Logits,Job,\"llama.cpp, µs\",\"topkp's raw call, µs\",Speed-up,"
             "\"topkp in a chain, µs\",Speed-up,llama.cpp's share of a token,The raw call's share");
    else
        puts("Logits,Job,Route,\"First call, µs\",Lower quartile,Upper quartile,"
             "\"Called again, µs\",Speed-up,\"Share of a token, %\"");
}

void print_rows(struct run *run, bool summary) {
    for (size_t who = 0; who < run->count; who++) {
        qsort(run->timings[who].model, run->steps, sizeof(double), compare_times);
        qsort(run->timings[who].first, run->steps, sizeof(double), compare_times);
        qsort(run->timings[who].again, run->steps, sizeof(double), compare_times);
    }
    for (size_t who = 0; who < run->count; who++) {
        if (!summary)
            print_contender(run, who);
        else if (who == 0 || run->contenders[who].job != run->contenders[who - 1].job)
            print_job(run, run->contenders[who].job);
    }
}
