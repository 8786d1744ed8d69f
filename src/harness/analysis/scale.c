#include "harness/analysis/scale.h"

#include <math.h>

/* Keeps p = 1 at a finite position. */
static const double least_tail = 1e-9;

double position_of(const struct axis *axis, double value) {
    return is_along_k(axis) ? log(value) : -log(fmax(1 - value, least_tail));
}

double value_at(const struct axis *axis, double position, double (*rounding)(double)) {
    double value = is_along_k(axis) ? exp(position) : 1 - exp(-position);
    double scale = is_along_k(axis) ? 1 : pow(10, 1 - floor(log10(fmax(1 - value, least_tail))));
    /* The first rounding takes out what the logarithms put in. */
    return rounding(round(value * scale * 1e4) / 1e4) / scale;
}

double value_between(const struct axis *axis, double low, double high, double fraction) {
    double from = position_of(axis, low);
    double value = value_at(axis, from + (position_of(axis, high) - from) * fraction, round);
    return fmin(fmax(value, low), high);
}

double width_at(const struct axis *axis, struct numbers values, size_t index) {
    double before = position_of(axis, values.items[index > 0 ? index - 1 : index]);
    double after = position_of(axis, values.items[index + 1 < values.count ? index + 1 : index]);
    return after > before ? (after - before) / 2 : 1;
}
