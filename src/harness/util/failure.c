#include "harness/util/failure.h"

#include "harness/util/text.h"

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

bool fail_with_error(struct failure *failure, const tkp_error *error) {
    bool is_usage = error->status == TKP_ERROR_ARGUMENT || error->status == TKP_ERROR_PARAMETER;
    return (is_usage ? fail_usage : fail)(failure, "%s", error->message);
}

bool fail_about(struct failure *failure, const char *subject) {
    const char *cause = printable(failure->message);
    return (failure->is_usage ? fail_usage : fail)(failure, "%.1000s: %s", printable(subject),
                                                   cause);
}
