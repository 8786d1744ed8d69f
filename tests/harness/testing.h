/* cmocka, and seeded noise for made-up timings. */
#ifndef TESTS_HARNESS_TESTING_H
#define TESTS_HARNESS_TESTING_H

/* Before cmocka, whose own fail() would rename ours. */
#include "harness/util/failure.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <topkp.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_between(value, low, high)                                                           \
    do {                                                                                           \
        double checked = (value);                                                                  \
        if (!(checked >= (low) && checked <= (high)))                                              \
            fail_msg("%s is %g, not from %g to %g", #value, checked, (double)(low),                \
                     (double)(high));                                                              \
    } while (0)

#define assert_near(value, expected) assert_between(value, (expected)-1e-9, (expected) + 1e-9)

static inline double next_uniform(void) {
    static uint64_t step;
    return tkp_uniform(7, step++);
}

/* A factor whose logarithm is normal. */
static inline double jitter(double deviation) {
    double radius = sqrt(-2 * log(1 - next_uniform()));
    return exp(deviation * radius * cos(2 * M_PI * next_uniform()));
}

#endif
