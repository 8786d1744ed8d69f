/* The options that the measuring commands share, and the lists of values that they give. */
#ifndef HARNESS_AXES_H
#define HARNESS_AXES_H

#include "harness/workload/number_list.h"
#include "harness/workload/workload.h"

#include <popt.h>

enum axis_option {
    OPTION_JOB,
    OPTION_KERNEL,
    OPTION_ISA,
    OPTION_VOCAB,
    OPTION_K,
    OPTION_P,
    OPTION_MIN_P,
    OPTION_TEMPERATURE,
    OPTION_DIST,
    OPTION_LOGITS,
    OPTION_TENSOR,
    OPTION_HALF,
    OPTION_DTYPE,
    OPTION_BATCH,
    OPTION_THREADS,
    OPTION_CACHE,
    OPTION_BUCKETS,
    OPTION_BUCKET_RANGE,
    OPTION_SEED,
    OPTION_CPU,
    OPTION_COUNT
};

enum { MAX_BATCH = 4096 };

#define OFFER(option) (1U << (option))
#define OFFER_ALL (OFFER(OPTION_COUNT) - 1)

/* Include `table` in a command's own with POPT_ARG_INCLUDE_TABLE. It points into this struct. */
struct axis_options {
    char **typed[OPTION_COUNT]; /* each time that the option was given; NULL if never */
    struct poptOption table[OPTION_COUNT + 1];
};

/* `offered` is a sum of OFFER(...). */
void axis_options_init(struct axis_options *options, unsigned offered);
void axis_options_free(struct axis_options *options);

/* Replaces an offered option's help, for a command that reads it in its own way. */
void axis_options_reword(struct axis_options *options, enum axis_option option, const char *help);

struct name_list {
    size_t count;
    const char *names[MAX_AXIS_VALUES]; /* as typed, each once, all known */
};

/* A count of 0 means that the option was not given. */
struct axes {
    struct name_list contenders; /* --kernel: kernels, "auto" and peers */
    struct name_list isas;
    struct name_list dists; /* --dist, then one for each --logits */
    struct number_list vocabs, ks, ps, min_ps, temperatures, batches, threads, bucket_counts;
    struct number_list jobs, dtypes, caches, halves; /* values of their enums */
    size_t bucket_range_count;
    struct bucket_range {
        double low, high;
    } bucket_ranges[MAX_AXIS_VALUES];
};

/* Adds the --logits files to the workload. The names in `axes` live as long as the workload. */
bool axes_parse(struct axes *axes, const struct axis_options *options, struct workload *workload,
                struct failure *failure);

/* Adds values to one axis, as its option would. */
bool axes_add(struct axes *axes, enum axis_option option, const char *text,
              const struct workload *workload, struct failure *failure);

/* What the option was last given; NULL if it never was, or `options` is NULL. */
char *axis_option_text(const struct axis_options *options, enum axis_option option);

#endif
