/* Tells a file's format from its contents, whatever its name, and finds its logits. */
#ifndef HARNESS_IDENTIFY_H
#define HARNESS_IDENTIFY_H

#include "harness/files/layout.h"
#include "harness/files/logits.h"

/* On success, all the layout's data lies within the file. Messages leave out the path. */
bool identify_file(const struct file_head *head, const struct logits_hints *hints,
                   struct layout *layout, struct failure *failure);

/* Fails if a hint contradicts what the file says about itself. */
bool check_hints_agree(const struct logits_hints *hints, const struct layout *layout,
                       struct failure *failure);

#endif
