#include "harness/analysis/checks.h"

#include "harness/analysis/naming.h"
#include "harness/support/dtypes.h"

#include <math.h>

static double time_of(const struct check *check, size_t candidate) {
    return candidate == NO_CANDIDATE ? INFINITY : check->times[candidate];
}

static json_t *real_or_null(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *describe_check(const struct check *check) {
    size_t chosen = check->choices.profile;
    size_t best = chosen;
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        if ((check->allowed >> i & 1U) && check->times[i] < check->times[best])
            best = i;
    double time = check->times[chosen];
    double defaults = time_of(check, check->choices.defaults);
    const struct sheet_key *key = &check->key;
    return json_pack(
        "{s:s, s:o, s:I, s:s, s:s, s:s, s:f, s:s, s:s, s:f, s:f, s:o, s:o, s:o}", "axis",
        key->slot == TKP_SLOT_TOP_K ? "k" : "p", "value", value_to_json(key->slot, check->value),
        "vocab", (json_int_t)key->vocab, "dtype", dtype_name(key->dtype), "kernel",
        check->candidates[chosen].kernel, "isa", check->candidates[chosen].isa, "time", time,
        "best_kernel", check->candidates[best].kernel, "best_isa", check->candidates[best].isa,
        "loss", time / check->times[best] - 1, "loss_on_one_kind", check->worst_losses[chosen],
        "defaults_loss", real_or_null(fmax(defaults / check->times[best] - 1, 0)),
        "gain_over_defaults", real_or_null(defaults / time), "gain_over_llama",
        real_or_null(time_of(check, check->choices.llama) / time));
}

struct tally {
    double count, sum, log_sum, most;
};

static struct tally tally(const json_t *checks, const char *key) {
    struct tally tally = {0};
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *member = json_object_get(json_array_get(checks, i), key);
        if (!json_is_number(member))
            continue;
        double number = json_number_value(member);
        tally.count++;
        tally.sum += number;
        tally.log_sum += log(number);
        tally.most = fmax(tally.most, number);
    }
    return tally;
}

static json_t *mean(struct tally tally) { return real_or_null(tally.sum / tally.count); }

static json_t *geometric_mean(struct tally tally) {
    return real_or_null(exp(tally.log_sum / tally.count));
}

json_t *summarize_checks(const json_t *checks) {
    struct tally loss = tally(checks, "loss");
    return json_pack("{s:I, s:o, s:f, s:f, s:o, s:o, s:o}", "count",
                     (json_int_t)json_array_size(checks), "mean_loss", mean(loss), "worst_loss",
                     loss.most, "worst_loss_on_one_kind", tally(checks, "loss_on_one_kind").most,
                     "defaults_mean_loss", mean(tally(checks, "defaults_loss")),
                     "gain_over_defaults", geometric_mean(tally(checks, "gain_over_defaults")),
                     "gain_over_llama", geometric_mean(tally(checks, "gain_over_llama")));
}
