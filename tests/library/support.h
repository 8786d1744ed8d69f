/* What the library's tests share. */
#ifndef TESTS_LIBRARY_SUPPORT_H
#define TESTS_LIBRARY_SUPPORT_H

#include "reference/check/cases.h"
#include "reference/check/rows.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Parameters without edits, as a constant. */
#define PARAMS(k, p, least, heat, keep, tie_rule, last)                                            \
    {                                                                                              \
        .size = sizeof(tkp_params), .top_k = (k), .top_p = (p), .min_p = (least),                  \
        .temperature = (heat), .min_keep = (keep), .ties = TKP_TIES_##tie_rule,                    \
        .temperature_last = (last), .repetition_penalty = 1                                        \
    }

/* A test that, when it fails, also says what it was doing. */
#define TEST(function) cmocka_unit_test_teardown(function, say_what_failed)
int say_what_failed(void **state);
void now_trying(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* $TOPKP_TEST_EFFORT percent of `count`, for emulators and sanitizers, or for a longer run. */
size_t scaled(size_t count);

/* $TOPKP_TEST_SEED, or 1. */
uint64_t test_seed(void);

/* Zeroed memory that lives until the test ends. */
void *scratch(size_t count, size_t size);

/* Calls `body` with a context for auto on each instruction set, and for each build of each kernel.
 */
void for_each_kernel(void (*body)(tkp_context *context, const void *data), const void *data);
void for_each_kernel_with(size_t threads, void (*body)(tkp_context *context, const void *data),
                          const void *data);

/* A context that lives until the test ends. NULL options are the defaults. Asking for threads in a
 * build without them skips the test. */
tkp_context *test_context(const tkp_options *options);

/* `logits` rounded to `dtype`, in scratch memory. */
tkp_batch batch_of(const float *logits, tkp_dtype dtype, size_t rows, size_t vocab);

/* Logits spread as a model's are, with a deviation of 3, in scratch memory. */
float *ordinary_logits(uint64_t seed, size_t count);

void assert_refused(tkp_status status, const tkp_error *error, tkp_status wanted, const char *word);

#endif
