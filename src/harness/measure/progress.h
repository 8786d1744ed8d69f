/* Progress on standard error: a bar with the time left on a terminal, a line now and then else. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include "harness/model/cell.h"

/* A piece of work reports within its own part of the range from 0 to 1. */
#define ALL_PROGRESS ((struct range){0, 1})

/* The part of `whole` between these two fractions of it. */
struct range part_of(struct range whole, double from, double to);

/* The first call starts the clock. */
void show_progress(double done);

/* Call it before printing anything else; a later show_progress() draws the bar again. */
void clear_progress(void);

#endif
