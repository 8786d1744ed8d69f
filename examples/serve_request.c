/* Serves an OpenAI-style completion request, with one call for each token.
 * cc serve_request.c $(pkg-config --cflags --libs topkp) */
#include <math.h>
#include <stdio.h>
#include <topkp.h>

enum { VOCAB = 32000, END_OF_TEXT = 2, MAX_TOKENS = 8, TOP_LOGPROBS = 3 };

/* {"prompt": [11, 12, 13], "max_tokens": 8, "seed": 7, "temperature": 0.8, "top_p": 0.9,
 *  "frequency_penalty": 0.5, "presence_penalty": 1.5, "logit_bias": {"2": -100, "20": 2},
 *  "logprobs": 3} */
static const uint64_t seed = 7;
static const int32_t prompt[] = {11, 12, 13};
static const int32_t biased_ids[] = {END_OF_TEXT, 20};
static const float biases[] = {-INFINITY, 2}; /* the API's -100 means a ban */

static tkp_params params_of_request(void) {
    tkp_params params = TKP_PARAMS_INIT;
    params.temperature = 0.8;
    params.top_p = 0.9;
    params.frequency_penalty = 0.5;
    params.presence_penalty = 1.5;
    params.logit_bias = (tkp_bias_list){biased_ids, biases, 2};
    params.prompt = (tkp_id_list){prompt, 3};
    return params;
}

/* Stands in for the model: low ids are the likely ones. */
static void run_model(float *logits) {
    for (int32_t id = 0; id < VOCAB; id++)
        logits[id] = -0.125F * (float)id;
}

/* Stands in for a grammar, such as xgrammar's or llguidance's: it allows the even ids. */
static void fill_bitmask(int32_t *words) {
    for (int word = 0; word < VOCAB / 32; word++)
        words[word] = 0x55555555;
}

static tkp_status serve(tkp_context *context, tkp_error *error) {
    static float logits[VOCAB];
    static int32_t bitmask[VOCAB / 32];
    int32_t generated[MAX_TOKENS];
    tkp_batch batch = {.logits = logits, .dtype = TKP_FLOAT32, .rows = 1, .vocab = VOCAB};
    tkp_params params = params_of_request();
    params.allowed = (tkp_bitmask){bitmask, VOCAB / 32};

    float logprob;
    int32_t top_ids[TOP_LOGPROBS];
    float top_logprobs[TOP_LOGPROBS];
    tkp_logprobs logprobs = {.of = TKP_LOGPROBS_RAW,
                             .drawn = &logprob,
                             .width = TOP_LOGPROBS,
                             .top_ids = top_ids,
                             .top_logprobs = top_logprobs};

    for (size_t step = 0; step < MAX_TOKENS; step++) {
        run_model(logits);
        fill_bitmask(bitmask);
        params.history = (tkp_id_list){generated, step};
        double uniform = tkp_uniform(seed, step);
        tkp_status status = tkp_sample_logprobs(context, &batch, &params, 1, &uniform,
                                                &generated[step], &logprobs, error);
        if (status != TKP_OK)
            return status;
        printf("{\"token\": %d, \"logprob\": %.4f, \"top_logprobs\": {", generated[step], logprob);
        for (int rank = 0; rank < TOP_LOGPROBS; rank++)
            printf("%s\"%d\": %.4f", rank ? ", " : "", top_ids[rank], top_logprobs[rank]);
        puts("}}");
    }
    return TKP_OK;
}

int main(void) {
    tkp_context *context = NULL;
    tkp_error error;
    tkp_status status = tkp_context_create(NULL, &context, &error);
    if (status == TKP_OK)
        status = serve(context, &error);
    tkp_context_destroy(context);
    if (status != TKP_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != TKP_OK;
}
