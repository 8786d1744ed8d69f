/* The options that the measuring commands share, and the bench that they set up. */
#ifndef HARNESS_OPTIONS_H
#define HARNESS_OPTIONS_H

#include "harness/measure/schedule.h"
#include "harness/plan/grid.h"

#include <popt.h>

/* As typed. Each list has the text of each time that its option was given; NULL if it never was. */
struct measuring_options {
    char **axes[AXIS_COUNT];
    char **logits, **plugins;
    char *tensor, *seed, *cpu;
    struct poptOption table[AXIS_COUNT + 6]; /* for INCLUDE_OPTIONS; it points into this struct */
};

/* Fills in the table: the options of these axes, --logits, --tensor, --seed, --cpu, and --plugin if
 * it is wanted. */
void offer_options(struct measuring_options *options, axis_set offered, bool with_plugins);

/* Replaces an offered option's help, for a command that reads it in its own way. */
void reword_option(struct measuring_options *options, enum axis_id axis, const char *help);

/* Whether any option says what to measure. --cpu and --plugin do not. */
bool names_cells(const struct measuring_options *options);

/* Loads the plug-ins and the files, reads the axes into `given`, pins the thread, and starts
 * results that describe this machine, build and command line. */
bool open_bench(struct bench *bench, struct grid *given, const struct measuring_options *options,
                int argc, const char **argv, struct failure *failure);

#endif
