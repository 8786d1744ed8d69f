#include "harness/data/datasets.h"

#include "harness/util/shipped.h"
#include "harness/util/text.h"

#include <stdlib.h>

const struct dataset datasets[] = {
    {"smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct", 49152},
    {"gpt2", "openai-community/gpt2", 50257},
    {"mbert", "google-bert/bert-base-multilingual-cased", 119547},
    {0},
};

bool dataset_load(const struct dataset *dataset, enum half half, struct logit_rows *rows,
                  struct failure *failure) {
    const char *name = format_text("datasets/%s.%s.npy", dataset->name, half_names[half]);
    const char *path = find_shipped(name, name, failure);
    if (!path || !logits_load(path, NULL, TKP_MAX_ROWS, rows, failure))
        return false;
    if (rows->vocab == dataset->vocab)
        return true;
    free(rows->values);
    return fail(failure, "%s does not hold %s's rows; reinstall topkp", path, dataset->model);
}
