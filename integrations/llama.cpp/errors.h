/* Each fills in `error`, unless it is NULL, and returns the status. */
#ifndef TOPKP_LLAMA_ERRORS_H
#define TOPKP_LLAMA_ERRORS_H

#include "core/error.h"

#include <stdio.h>

static inline tkp_status tkp_llama_fail(tkp_error *error, tkp_status status, const char *message) {
    if (error) {
        *error = (tkp_error){.status = status, .row = -1};
        (void)snprintf(error->message, sizeof error->message, "%s", message);
    }
    return status;
}

static inline tkp_status tkp_llama_out_of_memory(tkp_error *error) {
    return tkp_llama_fail(error, TKP_ERROR_MEMORY, tkp_status_string(TKP_ERROR_MEMORY));
}

#endif
