/* Plug-ins that go wrong, each in its own way. */
#include "forms.c" /* NOLINT(bugprone-suspicious-include) */

#include <signal.h>
#include <unistd.h>

static void swaps(const float *logits, size_t vocab, size_t k, int32_t *ids) {
    on_row(logits, vocab, k, ids);
    ids[2] = tokens[3].id;
    ids[3] = tokens[2].id;
}
TKP_PLUGIN_TOP_K(swaps)

static void repeats(const float *logits, size_t vocab, size_t k, int32_t *ids) {
    on_row(logits, vocab, k, ids);
    ids[k - 1] = ids[0];
}
TKP_PLUGIN_TOP_K(repeats)

static void stops_short(const float *logits, size_t vocab, size_t k, int32_t *ids) {
    on_row(logits, vocab, k - 1, ids);
}
TKP_PLUGIN_TOP_K(stops_short)

static int32_t keeps_all(const float *logits, size_t vocab, double p, double temperature,
                         double uniform, size_t *kept) {
    (void)p;
    return nucleus(logits, vocab, 1, temperature, uniform, kept);
}
TKP_PLUGIN_TOP_P(keeps_all)

static void crashes(const float *logits, size_t vocab, size_t k, int32_t *ids) {
    if (k > 10)
        raise(SIGABRT);
    on_row(logits, vocab, k, ids);
}
TKP_PLUGIN_TOP_K(crashes)

static void hangs(const float *logits, size_t vocab, size_t k, int32_t *ids) {
    if (k > 10)
        pause();
    on_row(logits, vocab, k, ids);
}
TKP_PLUGIN_TOP_K(hangs)
