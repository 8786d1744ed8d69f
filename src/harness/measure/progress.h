/* Progress on standard error: a bar with the time left on a terminal, a line now and then else. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include <stdbool.h>

struct progress {
    const char *activity;
    double started, last_shown;
    bool on_terminal;
};

struct progress progress_start(const char *activity);

/* `done` runs from 0 to 1. */
void progress_update(struct progress *progress, double done);

/* Clears the bar. Call it before printing anything else; a later update draws the bar again. */
void progress_clear(const struct progress *progress);

#endif
