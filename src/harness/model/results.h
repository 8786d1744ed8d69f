/* What every measuring command produces, and all that analysis reads. Text is never NULL unless a
 * member says so. It is valid UTF-8 without control characters, but may be anyone's. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "harness/model/machine.h"
#include "harness/model/measurement.h"

#include <glib.h>

enum { MAX_CELLS = 20000 };

/* Says what a contender or a distribution is, so that results can be read without topkp at hand. */
struct description {
    const char *name, *summary;
    /* A distribution's group: "ordinary" and "awkward" are generated, "real" and "file" are not.
     * For a peer or a plug-in, the library that it belongs to, if it has a place among the peers.
     */
    const char *group;
    const char *checksum;         /* of a file's rows, a plug-in or a library; else empty */
    const char *compiler, *flags; /* of a plug-in; else empty */
};

struct descriptions {
    LIST_OF(struct description);
};

/* How much of the timed core went to other work. All zero if that was not recorded. */
struct interference {
    double seconds, lost_seconds; /* spent in repetitions; of those, spent off the CPU */
    int64_t calls, preempted_calls;
};

/* What `topkp crossover` was asked. */
struct question {
    const char *first, *second; /* contenders' titles; empty in any other command's results */
    double against;             /* a threshold to price; negative for none */
};

struct results {
    const char *label; /* --label, or empty */
    const char *date;  /* ISO 8601 */
    const char *command;
    uint64_t seed;
    bool complete; /* false while cells remain to be measured */
    struct machine machine;
    struct build build;
    struct interference interference;
    struct descriptions contenders, distributions;
    struct question question;
    struct measurements measurements; /* each cell once */
    GHashTable *by_cell;              /* private */
};

/* A hash table whose keys point to cells. */
GHashTable *new_cell_table(void);

/* With no cells, and all text empty. */
struct results *results_new(void);

/* NULL if there is none. */
struct measurement *results_find(const struct results *results, const struct cell *cell);

/* The cell's measurement, which starts as pending if the results had none. */
struct measurement *results_add(struct results *results, const struct cell *cell);

/* Whether one of the library's own kernels has a fault. */
bool has_wrong_kernel(const struct results *results);

/* NULL if there is none. */
const struct description *find_description(struct descriptions descriptions, const char *name);

#endif
