/* How the harness hands an error up to the command that prints it. */
#ifndef HARNESS_FAILURE_H
#define HARNESS_FAILURE_H

#include <stdbool.h>
#include <topkp.h>

struct failure {
    bool is_usage;      /* the command line is at fault: exit status 2, not 1 */
    char message[2048]; /* names the cause; no full stop or newline at the end */
};

/* Both record the message and return false, so that a caller can `return fail(...)`. */
bool fail(struct failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool fail_usage(struct failure *failure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The library's error, which is one of usage if an argument or a parameter was at fault. */
bool fail_with_error(struct failure *failure, const tkp_error *error);

/* Puts "subject: " before a recorded message, and makes both printable. */
bool fail_about(struct failure *failure, const char *subject);

#endif
