/* Any text as the parameters of top-k and sample: one option a line. What the parser accepts, the
 * library must accept too. */
#include "harness/data/operations/parameters.h"
#include "harness/util/text.h"

#include <glib.h>
#include <stdlib.h>

enum { ROWS = 2, VOCAB = 3 };

static void sample_with(struct parameters *parameters, tkp_context *context) {
    static const float logits[VOCAB] = {1, 3, 2};
    const tkp_batch batch = {logits, TKP_FLOAT32, ROWS, VOCAB, TKP_SAME_ROW, NULL};
    const double uniforms[ROWS] = {uniform_for_row(parameters, 0), uniform_for_row(parameters, 1)};
    int32_t tokens[ROWS];
    struct failure failure;
    if (!parameters_read(parameters, 0, ROWS, &failure) || parameters->most_listed > VOCAB)
        abort();
    tkp_status status =
        tkp_sample(context, &batch, parameters->params, ROWS, uniforms, tokens, NULL);
    /* Edits may ban every token, and huge ones may make a NaN. */
    if (status != TKP_OK && status != TKP_ERROR_ROW_MASKED && status != TKP_ERROR_ROW_NAN)
        abort();
}

static const char *line_or_null(struct names lines, size_t index) {
    return index < lines.count && *lines.items[index] ? lines.items[index] : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static tkp_context *context;
    if (!context && tkp_context_create(NULL, &context, NULL) != TKP_OK)
        abort();
    /* A list that does not parse is tried as a path, which must not lead out of this folder. */
    char *text =
        g_strdelimit(format_text("%.*s", (int)size, size ? (const char *)data : ""), "/", ' ');
    struct names lines = split_text(text, "\n");
    struct operation operation = {.kind = size % 4 ? OPERATION_SAMPLE : OPERATION_TOP_K};
    const char *lists[TKP_PARAMETER_COUNT][2] = {{NULL}};
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++) {
        lists[index][0] = line_or_null(lines, index);
        if (tkp_parameter_is_scalar(&tkp_parameters[index]))
            operation.parameters[index].values = lists[index][0];
        else if (lists[index][0])
            operation.parameters[index].lists = lists[index];
    }
    const char **others[] = {&operation.listed, &operation.uniform, &operation.seed,
                             &operation.step, &operation.logprobs_of};
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        *others[index] = line_or_null(lines, TKP_PARAMETER_COUNT + index);

    const struct reader logits = {.layout = {.rows = ROWS, .width = VOCAB, .vocab = VOCAB},
                                  .window_rows = ROWS};
    struct parameters parameters;
    struct failure failure;
    if (parameters_open(&parameters, &operation, &logits, &failure) &&
        operation.kind == OPERATION_SAMPLE)
        sample_with(&parameters, context);
    parameters_close(&parameters);
    release_kept();
    return 0;
}
