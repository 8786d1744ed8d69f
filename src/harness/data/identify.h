/* Tells a file's format from its contents, whatever its name, and finds its array. */
#ifndef HARNESS_IDENTIFY_H
#define HARNESS_IDENTIFY_H

#include "harness/data/layout.h"
#include "harness/data/logits.h"

/* On success, all the layout's data lies within the file. Messages leave out the path. */
bool identify_logits(const struct file_head *head, const struct logits_hints *hints,
                     struct layout *layout, struct failure *failure);

/* Likewise for an edit, such as "history". Of several tensors, it takes the one of that name. */
bool identify_edit(const struct file_head *head, const char *name, struct layout *layout,
                   struct failure *failure);

/* For commands in which --tensor and --dtype can mean nothing but the file. */
bool check_hints_agree(const struct logits_hints *hints, const struct layout *layout,
                       struct failure *failure);

#endif
