/* Which of a contender's settings, such as a bucket count and range, is the best. */
#ifndef HARNESS_SETTINGS_H
#define HARNESS_SETTINGS_H

#include "harness/analysis/thresholds.h"

/* One way to serve a series' whole range: a contender throughout, or two with a threshold. */
struct setting {
    const struct line *line; /* the contender that carries the setting */
    struct division division;
};

struct best_setting {
    struct cell task; /* of the series; for a best over several, of the first */
    size_t series_count;
    const struct axis *axis; /* k, p or NULL */
    struct setting best;     /* over several series, it has no division */
    struct setting baseline; /* the usual setting if that was timed, else the first */
    struct estimate speedup; /* the baseline's time over the best's, averaged over the range */
    enum verdict verdict;    /* of the best, against the baseline */
};

struct best_settings {
    LIST_OF(struct best_setting);
};

/* For each series and each contender that was timed with several settings, the best of those.
 * Where several series tried the same ones, the best over all of them follows. With a question,
 * each setting is tried with its best threshold, and the baseline with the one asked about. */
struct best_settings find_best_settings(const struct results *results);

#endif
