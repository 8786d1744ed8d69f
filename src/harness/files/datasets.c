#include "harness/files/datasets.h"

#include "harness/support/shipped.h"
#include "harness/support/text.h"

#include <stdlib.h>

static const struct dataset datasets[] = {
    {"smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct", 49152},
    {"gpt2", "openai-community/gpt2", 50257},
    {"mbert", "google-bert/bert-base-multilingual-cased", 119547},
};

const struct dataset *dataset_at(size_t index) {
    return index < sizeof datasets / sizeof *datasets ? &datasets[index] : NULL;
}

bool dataset_load(const char *program, const struct dataset *dataset, enum dataset_half half,
                  struct logit_rows *rows, struct failure *failure) {
    char *name = format_text("datasets/%s.%s.npy", dataset->name,
                             half == DATASET_TUNING ? "tuning" : "validation");
    if (!name)
        return fail(failure, "out of memory");
    char *path = find_shipped(program, name, name, failure);
    bool ok = path && logits_load(path, NULL, TKP_MAX_ROWS, rows, failure);
    if (ok && rows->vocab != dataset->vocab) {
        ok = fail(failure, "%s does not hold %s's rows; reinstall topkp", path, dataset->model);
        free(rows->values);
        rows->values = NULL;
    }
    free(path);
    free(name);
    return ok;
}
