/* How the profile reader reports a failure. */
#ifndef PROFILE_REFUSAL_H
#define PROFILE_REFUSAL_H

#include <stdarg.h>
#include <stdio.h>
#include <topkp.h>

/* Messages quote the file, which must not break their line, their encoding or a terminal. */
static inline void keep_printable_ascii(char *text) {
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

/* Fills in `error` and returns false. */
__attribute__((format(printf, 3, 4))) static inline bool refuse(tkp_error *error, tkp_status status,
                                                                const char *format, ...) {
    error->status = status;
    error->row = -1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    keep_printable_ascii(error->message);
    return false;
}

#endif
