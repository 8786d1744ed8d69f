/* The real logits that ship with topkp: NAME.tuning.npy and NAME.validation.npy for each model. */
#ifndef HARNESS_DATASETS_H
#define HARNESS_DATASETS_H

#include "harness/files/logits.h"

/* Nothing may be tuned on the validation half. */
enum dataset_half { DATASET_TUNING, DATASET_VALIDATION };

struct dataset {
    const char *name;  /* as --dist takes it, such as "gpt2" */
    const char *model; /* its name on Hugging Face */
    size_t vocab;
};

/* In order of vocabulary; NULL past the last. Reads no file. */
const struct dataset *dataset_at(size_t index);

/* Loads all the rows of one half. `program` is argv[0], which locates a moved installation. */
bool dataset_load(const char *program, const struct dataset *dataset, enum dataset_half half,
                  struct logit_rows *rows, struct failure *failure);

#endif
