/* Google Benchmark, behind a C interface. */
#ifndef HARNESS_TIMER_H
#define HARNESS_TIMER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A steady clock. */
double clock_seconds(void);

/* Learns about the machine, which can take a second. Call it once, before any worker starts. */
void start_timer(void);

struct timed_loop {
    void *subject;
    size_t iterations;
};

struct loop_steps {
    void (*begin)(void *subject);
    double (*iterate)(void *subject); /* returns the seconds that count */
    void (*end)(void *subject);
};

/* Runs each loop once, in random order. */
void run_loops(const struct timed_loop *loops, size_t count, struct loop_steps steps);

#ifdef __cplusplus
}
#endif

#endif
