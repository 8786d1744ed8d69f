/* topkp beside what people would use in its place. */
#ifndef HARNESS_ANALYSIS_PEERS_H
#define HARNESS_ANALYSIS_PEERS_H

#include "harness/analysis/statistics.h"
#include "harness/analysis/steadiness.h"

struct peer_row {
    const struct measurement *ours; /* may be wrong */
    const struct measurement *read, *limit;
    double over_limit;                   /* NAN if it is not known */
    struct measurements peers;           /* plug-ins and wrong ones included */
    const struct measurement *best_peer; /* NULL if ours or every peer lacks a time */
    struct estimate speedup;             /* the best peer's time over ours */
    enum verdict verdict;                /* of ours, against the best peer */
};

struct peer_table {
    const struct results *results;
    struct names libraries; /* a column each, in order */
    struct {
        LIST_OF(struct peer_row);
    } rows;
    struct steadiness steadiness;
};

/* The cell in which a peer does the same task as `ours`: one float32 row on one thread. */
struct cell peer_cell(const struct cell *ours, const char *peer);

/* A contender's column, or "" for none. Our own scalar heap is what some engines do, so it is a
 * peer too. */
const char *library_of(const struct description *contender);

struct peer_table compare_with_peers(const struct results *results, struct cells ours);

/* The fastest_measurement() of the row's peers from one library. */
const struct measurement *fastest_peer(const struct peer_table *table, const struct peer_row *row,
                                       const char *library);

#endif
