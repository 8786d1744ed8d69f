#include "core/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *tkp_status_string(tkp_status status) {
    switch (status) {
    case TKP_OK:
        return "success";
    case TKP_ERROR_ARGUMENT:
        return "bad argument";
    case TKP_ERROR_PARAMETER:
        return "a parameter is out of range";
    case TKP_ERROR_WORKSPACE:
        return "the workspace is too small";
    case TKP_ERROR_MEMORY:
        return "out of memory";
    case TKP_ERROR_UNSUPPORTED:
        return "not supported by this processor or build";
    case TKP_ERROR_ROW_NAN:
        return "a logit is NaN";
    case TKP_ERROR_ROW_MASKED:
        return "every token is masked (-inf)";
    }
    return "unknown status";
}

void tkp_describe(tkp_error *error, tkp_status status, int64_t row, const char *format, ...) {
    if (!error)
        return;
    error->status = status;
    error->row = row;
    int used = 0;
    if (row != NO_ROW)
        used = snprintf(error->message, sizeof error->message, "row %" PRId64 ": ", row);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - (size_t)used, format, arguments);
    va_end(arguments);
}
