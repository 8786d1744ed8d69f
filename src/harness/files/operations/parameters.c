#include "harness/files/operations/parameters.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* Each parser reads one value and returns where it ends; NULL if there is none. */
static const char *parse_real(const char *text, void *value) {
    char *end = NULL;
    errno = 0;
    double real = *(double *)value = strtod(text, &end);
    bool lost = errno == ERANGE && real == 0; /* a temperature of 1e-999 must not turn greedy */
    return end == text || lost ? NULL : end;
}

static const char *parse_count(const char *text, void *value) {
    double real = 0;
    const char *end = parse_real(text, &real);
    if (!end || real != floor(real))
        return NULL;
    *(int64_t *)value = (int64_t)fmax(fmin(real, 0x1p62), -0x1p62);
    return end;
}

static const char *parse_ties(const char *text, void *value) {
    text += strspn(text, " ");
    bool keep = strncmp(text, "keep", strlen("keep")) == 0;
    const char *word = keep ? "keep" : "exact";
    *(tkp_ties *)value = keep ? TKP_TIES_KEEP : TKP_TIES_EXACT;
    return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

struct list_option {
    const char *name;
    const char *text;
    const char *(*parse)(const char *text, void *value);
    const char *expected;
    size_t offset; /* of its member in tkp_params */
};

static size_t count_values(const char *text) {
    size_t count = 1;
    for (; text && *text; text++)
        count += *text == ',';
    return count;
}

/* Stores a value in each entry of an array; a single value goes to all of them. */
static bool parse_list(const struct list_option *option, const struct parameters *parameters,
                       void *array, size_t entry_size, struct failure *failure) {
    size_t count = count_values(option->text);
    if (count != 1 && count != parameters->count)
        return fail_usage(failure, "%s has %zu values but %s has %zu; give one, or one a row",
                          option->name, count, parameters->longest_option, parameters->count);
    const char *text = option->text;
    for (size_t entry = 0; text && entry < parameters->count; entry++) {
        const char *end = option->parse(text, (char *)array + entry * entry_size + option->offset);
        if (end)
            end += strspn(end, " ");
        if (!end || (*end && *end != ','))
            return fail_usage(failure, "%s: '%.*s' is not %s", option->name,
                              (int)strcspn(text, ","), text, option->expected);
        if (*end)
            text = end + 1;
    }
    return true;
}

static bool allocate(struct parameters *parameters, struct failure *failure) {
    parameters->params = calloc(parameters->count, sizeof *parameters->params);
    parameters->k = calloc(parameters->count, sizeof *parameters->k);
    parameters->uniforms = calloc(parameters->count, sizeof *parameters->uniforms);
    if (!parameters->params || !parameters->k || !parameters->uniforms)
        return fail(failure, "out of memory");
    for (size_t entry = 0; entry < parameters->count; entry++)
        parameters->params[entry] = (tkp_params)TKP_PARAMS_INIT;
    return true;
}

static bool parse_lists(struct parameters *parameters, const struct request *request,
                        struct failure *failure) {
    const struct list_option options[] = {
        {"--top-k", request->top_k, parse_count, "a whole number", offsetof(tkp_params, top_k)},
        {"--top-p", request->top_p, parse_real, "a number", offsetof(tkp_params, top_p)},
        {"--min-p", request->min_p, parse_real, "a number", offsetof(tkp_params, min_p)},
        {"--temperature", request->temperature, parse_real, "a number",
         offsetof(tkp_params, temperature)},
        {"--min-keep", request->min_keep, parse_count, "a whole number",
         offsetof(tkp_params, min_keep)},
        {"--ties", request->ties, parse_ties, "exact or keep", offsetof(tkp_params, ties)},
        {"--uniform", request->uniform, parse_real, "a number", 0},
    };
    const struct list_option *uniform = &options[sizeof options / sizeof *options - 1];
    for (const struct list_option *option = options; option <= uniform; option++) {
        if (count_values(option->text) > parameters->count) {
            parameters->count = count_values(option->text);
            parameters->longest_option = option->name;
        }
    }
    bool ok = allocate(parameters, failure);
    for (const struct list_option *option = options; ok && option < uniform; option++)
        ok = parse_list(option, parameters, parameters->params, sizeof(tkp_params), failure);
    for (size_t entry = 0; ok && entry < parameters->count; entry++) {
        parameters->params[entry].temperature_last = request->temperature_last;
        parameters->k[entry] = parameters->params[entry].top_k;
    }
    return ok && parse_list(uniform, parameters, parameters->uniforms, sizeof(double), failure);
}

static bool choose_seed(const struct request *request, uint64_t *seed, struct failure *failure) {
    if (!request->seed) {
        uint32_t fresh = 0; /* few enough bits for any JSON reader to keep them all */
        if (getentropy(&fresh, sizeof fresh) != 0)
            return fail(failure, "cannot draw a seed (%s); give --seed", strerror(errno));
        *seed = fresh;
        return true;
    }
    if (request->uniform)
        return fail_usage(failure, "give --seed or --uniform, not both");
    char *end = NULL;
    errno = 0;
    *seed = strtoull(request->seed, &end, 10);
    return (isdigit((unsigned char)*request->seed) && !*end && errno == 0) ||
           fail_usage(failure, "--seed: '%s' is not a whole number from 0 to 2^64 - 1",
                      request->seed);
}

/* The library knows the valid ranges: try each entry on a row of one token. */
static bool check_ranges(const struct parameters *parameters, enum operation operation,
                         tkp_context *context, struct failure *failure) {
    static const float logit = 0;
    size_t count = parameters->count;
    const tkp_batch batch = {&logit, TKP_FLOAT32, count, 1, TKP_SAME_ROW, NULL};
    int32_t *ids = calloc(count, sizeof *ids);
    if (!ids)
        return fail(failure, "out of memory");
    tkp_error error;
    tkp_status status = operation == OPERATION_TOP_K
                            ? tkp_top_k(context, &batch, parameters->k, count, 1, ids, NULL, &error)
                            : tkp_sample(context, &batch, parameters->params, count,
                                         parameters->uniforms, ids, &error);
    free(ids);
    return status == TKP_OK || fail_with_error(failure, &error);
}

bool parameters_parse(struct parameters *parameters, const struct request *request,
                      tkp_context *context, struct failure *failure) {
    *parameters = (struct parameters){.count = 1};
    return parse_lists(parameters, request, failure) &&
           check_ranges(parameters, request->operation, context, failure) &&
           (request->operation != OPERATION_SAMPLE ||
            choose_seed(request, &parameters->seed, failure));
}

void parameters_free(struct parameters *parameters) {
    free(parameters->params);
    free(parameters->k);
    free(parameters->uniforms);
}

bool fail_with_error(struct failure *failure, const tkp_error *error) {
    bool is_usage = error->status == TKP_ERROR_ARGUMENT || error->status == TKP_ERROR_PARAMETER;
    return (is_usage ? fail_usage : fail)(failure, "%s", error->message);
}
