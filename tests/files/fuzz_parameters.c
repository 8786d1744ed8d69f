/* Any text as the parameters of top-k, apply and sample: one option a line. What the parser
 * accepts, the library must accept too. */
#include "harness/files/operations/parameters.h"

#include <stdlib.h>
#include <string.h>

static void sample_with(const struct parameters *parameters, tkp_context *context) {
    static const float logits[] = {1, 3, 2};
    const tkp_batch batch = {logits, TKP_FLOAT32, 1, 3, 0, NULL};
    for (size_t entry = 0; entry < parameters->count; entry++) {
        int32_t token = -1;
        if (tkp_sample(context, &batch, &parameters->params[entry], 1, &parameters->uniforms[entry],
                       &token, NULL) != TKP_OK ||
            token < 0 || token > 2)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static tkp_context *context;
    if (!context && tkp_context_create(NULL, &context, NULL) != TKP_OK)
        abort();
    struct request request = {.operation = size % 4 ? OPERATION_SAMPLE : OPERATION_TOP_K};
    char **options[] = {&request.top_k,    &request.top_p, &request.min_p,   &request.temperature,
                        &request.min_keep, &request.ties,  &request.uniform, &request.seed};
    char *text = strndup((const char *)data, size);
    char *rest = text;
    for (size_t i = 0; rest && i < sizeof options / sizeof *options; i++) {
        char *line = strsep(&rest, "\n");
        *options[i] = *line ? line : NULL;
    }
    struct parameters parameters;
    struct failure failure;
    if (parameters_parse(&parameters, &request, context, &failure) &&
        request.operation == OPERATION_SAMPLE)
        sample_with(&parameters, context);
    parameters_free(&parameters);
    free(text);
    return 0;
}
