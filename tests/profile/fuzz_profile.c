/* Any bytes either load as rules that the library accepts, or are refused with a reason. */
#include <stdlib.h>
#include <string.h>
#include <topkp_profile.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tkp_profile *profile = NULL;
    tkp_error error = {0};
    if (tkp_profile_parse((const char *)data, size, &profile, &error) != TKP_OK) {
        if (profile || !error.message[0] || strchr(error.message, '\n'))
            abort();
        return 0;
    }
    tkp_options options = TKP_OPTIONS_INIT;
    options.rules = tkp_profile_rules(profile, &options.rule_count);
    tkp_context *context = NULL;
    const char *mismatch = tkp_profile_mismatch(profile);
    if (tkp_context_create(&options, &context, NULL) != TKP_OK ||
        (mismatch && strchr(mismatch, '\n')))
        abort();
    tkp_profile_free(profile);

    const tkp_batch batch = {(float[]){1, 3, 2, 3}, TKP_FLOAT32, 1, 4, 0, NULL};
    int32_t ids[2];
    if (tkp_top_k(context, &batch, (int64_t[]){2}, 1, 2, ids, NULL, NULL) != TKP_OK ||
        ids[0] != 1 || ids[1] != 3)
        abort();
    tkp_context_destroy(context);
    return 0;
}
