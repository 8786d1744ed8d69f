/* The real logits that ship with topkp: NAME.tuning.npy and NAME.validation.npy for each model. */
#ifndef HARNESS_DATASETS_H
#define HARNESS_DATASETS_H

#include "harness/data/logits.h"
#include "harness/model/cell.h"

struct dataset {
    const char *name;  /* as --dist takes it, such as "gpt2" */
    const char *model; /* its name on Hugging Face */
    size_t vocab;
};

/* In order of vocabulary. Ends with a NULL name. */
extern const struct dataset datasets[];

/* Loads all the rows of one half. */
bool dataset_load(const struct dataset *dataset, enum half half, struct logit_rows *rows,
                  struct failure *failure);

#endif
