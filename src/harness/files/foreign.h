/* Files that people mistake for ones that topkp reads. */
#ifndef HARNESS_FOREIGN_H
#define HARNESS_FOREIGN_H

#include "harness/files/layout.h"

/* What the file is and how to convert it; NULL if it may be a raw dump. */
const char *describe_foreign_file(const struct file_head *head);

#endif
