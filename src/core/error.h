#ifndef TKP_ERROR_H
#define TKP_ERROR_H

#include "kernels/hints.h"

#include <topkp.h>

#define NO_ROW (-1)

/* Fills in `error`, unless it is NULL. The message gains the row, if there is one. */
void tkp_describe(tkp_error *error, tkp_status status, int64_t row, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

/* Evaluates to `status`, in plain sight of static analysis. */
#define FAIL_ROW(error, status, row, ...) (tkp_describe(error, status, row, __VA_ARGS__), (status))
#define FAIL(error, status, ...) FAIL_ROW(error, status, NO_ROW, __VA_ARGS__)
#define BAD_ARGUMENT(error, ...) FAIL(error, TKP_ERROR_ARGUMENT, __VA_ARGS__)
#define OUT_OF_RANGE(error, row, ...)                                                              \
    FAIL_ROW(error, TKP_ERROR_PARAMETER, (int64_t)(row), __VA_ARGS__)

/* Returns from the calling function if a step fails. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        tkp_status tried = (step);                                                                 \
        if (RARELY(tried != TKP_OK))                                                               \
            return tried;                                                                          \
    } while (0)

static inline tkp_status need(const void *pointer, const char *name, tkp_error *error) {
    return USUALLY(pointer) ? TKP_OK : BAD_ARGUMENT(error, "%s is NULL", name);
}

#endif
