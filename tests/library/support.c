#include "support.h"

#include "kernels/half.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char attempt[256];
static char kernel_in_hand[64];

static struct possession {
    struct possession *next;
    void *memory;
    tkp_context *context;
} * possessions;

static struct possession *new_possession(void) {
    struct possession *possession = calloc(1, sizeof *possession);
    if (!possession)
        abort();
    possession->next = possessions;
    return possessions = possession;
}

static void release_down_to(const struct possession *older) {
    while (possessions != older) {
        struct possession *possession = possessions;
        possessions = possession->next;
        free(possession->memory);
        tkp_context_destroy(possession->context);
        free(possession);
    }
}

int say_what_failed(void **state) {
    (void)state;
    /* A failed assertion jumps out of for_each_kernel() and leaves the name set. */
    if (*kernel_in_hand)
        print_error("with %s: %s\n", kernel_in_hand, attempt);
    *kernel_in_hand = *attempt = '\0';
    release_down_to(NULL);
    return 0;
}

void now_trying(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(attempt, sizeof attempt, format, arguments);
    va_end(arguments);
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

size_t scaled(size_t count) { return (count * setting("TOPKP_TEST_EFFORT", 100) + 99) / 100; }

uint64_t test_seed(void) { return setting("TOPKP_TEST_SEED", 1); }

void *scratch(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return new_possession()->memory = memory;
}

tkp_context *test_context(const tkp_options *options) {
    tkp_context **context = &new_possession()->context;
    tkp_error error;
    tkp_status status = tkp_context_create(options, context, &error);
    if (status == TKP_ERROR_UNSUPPORTED && options && options->threads > 1)
        skip();
    if (status != TKP_OK)
        fail_msg("%s", error.message);
    return *context;
}

void for_each_kernel_with(size_t threads, void (*body)(tkp_context *context, const void *data),
                          const void *data) {
    const struct possession *older = possessions;
    tkp_options options = TKP_OPTIONS_INIT;
    options.threads = threads;
    for (size_t tier = 0; (options.isa = tkp_isa_name(tier)); tier++)
        for (size_t index = 0; (options.kernel = index ? tkp_kernel_name(index - 1) : "auto");
             index++) {
            if (index && !kernel_has_code(options.kernel, options.isa))
                continue;
            snprintf(kernel_in_hand, sizeof kernel_in_hand, "%s on %s", options.kernel,
                     options.isa);
            body(test_context(&options), data);
            release_down_to(older);
        }
    *kernel_in_hand = '\0';
}

void for_each_kernel(void (*body)(tkp_context *context, const void *data), const void *data) {
    for_each_kernel_with(1, body, data);
}

tkp_batch batch_of(const float *logits, tkp_dtype dtype, size_t rows, size_t vocab) {
    void *rounded = scratch(rows * vocab, tkp_dtype_size(dtype));
    for (size_t index = 0; index < rows * vocab; index++)
        tkp_store_logit(rounded, dtype, index, logits[index]);
    return (tkp_batch){rounded, dtype, rows, vocab, 0, scratch(rows, sizeof(tkp_status))};
}

float *ordinary_logits(uint64_t seed, size_t count) {
    struct rng rng = {seed};
    float *logits = scratch(count, sizeof *logits);
    for (size_t index = 0; index < count; index++)
        logits[index] = (float)(3 * rng_bell(&rng));
    return logits;
}

void assert_refused(tkp_status status, const tkp_error *error, tkp_status wanted,
                    const char *word) {
    if (status != wanted)
        fail_msg("%s: '%s', not '%s'", word, tkp_status_string(status), tkp_status_string(wanted));
    assert_int_equal(error->status, wanted);
    if (!strstr(error->message, word))
        fail_msg("'%s' does not name '%s'", error->message, word);
}
