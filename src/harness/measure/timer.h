/* Google Benchmark, behind a C interface. */
#ifndef HARNESS_TIMER_H
#define HARNESS_TIMER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A steady clock. */
double clock_seconds(void);

struct timed_loop {
    void *subject;
    size_t iterations;
    double mean_seconds; /* the result */
};

/* Runs each loop once, in random order. `iterate` returns the seconds that count, so that it can
 * put the row in place untimed. False if a loop did not run. */
bool time_round(struct timed_loop *loops, size_t count, void (*warm_up)(void *subject),
                double (*iterate)(void *subject));

#ifdef __cplusplus
}
#endif

#endif
