/* Files that people mistake for ones that topkp reads. */
#ifndef HARNESS_FOREIGN_H
#define HARNESS_FOREIGN_H

#include "harness/data/layout.h"

/* Says what such a file is and, if it was to hold logits, how to convert it. A file that passes may
 * be a raw dump. */
bool check_not_foreign(const struct file_head *head, bool is_logits, struct failure *failure);

#endif
