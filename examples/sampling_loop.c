/* A decoding loop: cc sampling_loop.c $(pkg-config --cflags --libs topkp) */
#include <stdio.h>
#include <topkp.h>

enum { VOCAB = 32000, SEED = 42 };
static float logits[VOCAB];

/* Stands in for the model: the ids just after `previous` are the likely ones. */
static void run_model(int32_t previous) {
    for (int32_t id = 0; id < VOCAB; id++)
        logits[id] = -0.25F * (float)((id - previous - 1 + VOCAB) % VOCAB);
}

int main(void) {
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = 40;
    params.top_p = 0.95;
    params.temperature = 0.8;
    tkp_batch batch = {.logits = logits, .dtype = TKP_FLOAT32, .rows = 1, .vocab = VOCAB};

    tkp_context *context = NULL;
    tkp_error error;
    tkp_status status = tkp_context_create(NULL, &context, &error);
    for (int32_t step = 0, token = 0; status == TKP_OK && step < 16; step++) {
        run_model(token);
        double uniform = tkp_uniform(SEED, step);
        status = tkp_sample(context, &batch, &params, 1, &uniform, &token, &error);
        printf("%d\n", token);
    }
    tkp_context_destroy(context);
    if (status != TKP_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != TKP_OK;
}
