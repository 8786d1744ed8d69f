/* The memory in which every contender finds its rows and leaves its answer, and one timed call. */
#ifndef HARNESS_STAGE_H
#define HARNESS_STAGE_H

#include "harness/measure/contender.h"
#include "harness/measure/machine.h"
#include "harness/results/measurement.h"
#include "harness/workload/workload.h"

/* A call may hold this many logits: 256 MB of float32. */
enum { MAX_CALL_LOGITS = 1 << 26 };

struct stage {
    /* Which physical pages hold a row decides how well it fits L2, and so moves a fast call by up
     * to a third. The rows therefore have several places, and each round takes the next. */
    char *places;
    size_t place_bytes, place_count, round;
    void *out;
    int32_t *ids;
    double *uniforms;
    uint64_t *ballast; /* written over to empty the caches; NULL if no cell is cold */
    size_t ballast_words;
    double clock_cost; /* what the clock shows for no work at all */
};

/* A contender at work on one cell. */
struct trial {
    struct contender contender;
    void *state;
    struct rows *rows;
    const struct stage *stage;
    struct call call;
    size_t next_row; /* counts on; the row is this modulo their number */
    bool failed;     /* a call reported an error */
};

/* Wrong usage if the cell's batch is past MAX_CALL_LOGITS. */
bool stage_fits(const struct cell *cell, struct failure *failure);

/* How much is written before each cold call. */
size_t flush_bytes(const struct machine *machine);

/* Room for any of these cells. Close the stage whether or not it opened. */
bool stage_open(struct stage *stage, const struct machine *machine, const struct measurement *items,
                size_t count, struct failure *failure);
void stage_close(struct stage *stage);

struct call stage_call(const struct stage *stage, const struct cell *cell);

/* Puts the next rows in place, runs the contender on them, and returns the seconds that it took. */
double trial_step(struct trial *trial);

#endif
