#include "harness/support/failure.h"

#include <stdarg.h>
#include <stdio.h>

static void record(struct failure *failure, bool is_usage, const char *format, va_list arguments) {
    failure->is_usage = is_usage;
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
}

bool fail(struct failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(failure, false, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_usage(struct failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(failure, true, format, arguments);
    va_end(arguments);
    return false;
}
