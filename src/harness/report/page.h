/* The HTML page and single plots, which a Python script draws from the findings. */
#ifndef HARNESS_PAGE_H
#define HARNESS_PAGE_H

#include "harness/support/failure.h"

#include <jansson.h>

enum drawing { DRAWING_DONE, DRAWING_NEEDS_PACKAGES, DRAWING_FAILED };

/* Replaces `path` atomically with the page, if `plot` is NULL, or with the plot of that name (""
 * for the first) as the SVG or PNG that its extension says. `program` is argv[0]. Unless the
 * drawing is done, `failure` says why. */
enum drawing draw(const char *program, const json_t *fleet, const char *plot, const char *path,
                  struct failure *failure);

#endif
