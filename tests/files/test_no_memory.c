/* Fails each allocation of an operation on a file in turn. A build with ASan also sees leaks. */
#include "harness/files/operations/request.h"

#include <errno.h>
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static long allocations_left = -1; /* before the one that fails */

#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        if (allocations_left-- != 0)                                                               \
            return __real_##name arguments;                                                        \
        errno = ENOMEM;                                                                            \
        return NULL;                                                                               \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(char *, strdup, (const char *text), (text))
WRAP(char *, strndup, (const char *text, size_t length), (text, length))
WRAP(char *, realpath, (const char *path, char *resolved), (path, resolved))

static void fail_each_allocation(const struct request *request) {
    struct failure failure;
    for (long index = 0;; index++) {
        allocations_left = index;
        bool ok = operate(request, &failure);
        bool reached = allocations_left < 0;
        allocations_left = -1;
        if (!reached) {
            assert_true(ok && index > 5);
            return;
        }
        if (!ok && !strstr(failure.message, "memory") && !strstr(failure.message, "allocate"))
            fail_msg("allocation %ld: %s", index, failure.message);
    }
}

static void every_failure_is_reported(void **state) {
    (void)state;
    json_set_alloc_funcs(__wrap_malloc, free);
    struct request request = {.operation = OPERATION_APPLY, .threads = 1, .top_k = "5"};
    request.path = SOME_LOGITS;
    request.out = "no-memory.safetensors";
    fail_each_allocation(&request);
    request.operation = OPERATION_TOP_K;
    request.path = request.out;
    request.out = "no-memory.npy";
    fail_each_allocation(&request);
    assert_int_equal(unlink(request.path) | unlink(request.out), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
