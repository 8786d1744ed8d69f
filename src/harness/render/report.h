/* What `topkp report` writes, of one sweep or of several. */
#ifndef HARNESS_REPORT_H
#define HARNESS_REPORT_H

#include "harness/render/views.h"

struct sweeps {
    LIST_OF(struct findings);
};

/* Several sweeps' winners side by side; nothing for one. */
void word_overview(struct document *document, struct sweeps sweeps);

/* {"sweeps": [...]} */
json_t *sweeps_to_json(struct sweeps sweeps);

/* A line for each cell. */
void print_csv(struct sweeps sweeps, FILE *stream);

struct drawing {
    const char *path;
    const char *format;   /* "html" for the page; "svg", "png" or "pdf" for one plot */
    const char *plot;     /* that plot's name; empty for the first */
    const struct axis *x; /* to plot time against; NULL leaves the choice to the script */
};

enum drawing_end { DRAWING_DONE, DRAWING_NEEDS_PACKAGES, DRAWING_FAILED };

/* Runs the Python script in page/. Unless it is done, `failure` says why and the path is as it was.
 */
enum drawing_end draw(struct sweeps sweeps, struct drawing drawing, struct failure *failure);

#endif
