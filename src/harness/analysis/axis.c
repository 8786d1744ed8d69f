#include "harness/analysis/axis.h"

#include <math.h>

/* Keeps p = 1 at a finite position. */
static const double least_tail = 1e-9;

double axis_position(tkp_slot slot, double value) {
    return slot == TKP_SLOT_TOP_K ? log(value) : -log(fmax(1 - value, least_tail));
}

double axis_value(tkp_slot slot, double position) {
    return slot == TKP_SLOT_TOP_K ? exp(position) : 1 - exp(-position);
}

double axis_round(tkp_slot slot, double value) {
    if (slot == TKP_SLOT_TOP_K)
        return round(value);
    double scale = pow(10, 1 - floor(log10(fmax(1 - value, least_tail))));
    return round(value * scale) / scale;
}

double axis_between(tkp_slot slot, double low, double high, double fraction) {
    double from = axis_position(slot, low);
    double to = axis_position(slot, high);
    return fmin(fmax(axis_round(slot, axis_value(slot, from + (to - from) * fraction)), low), high);
}

double axis_threshold(tkp_slot slot, double position) {
    double value = axis_value(slot, position);
    return slot == TKP_SLOT_TOP_K ? floor(value + 1e-6) : axis_round(slot, value);
}

double zero_fraction(double start, double end) {
    return start == end ? 0.5 : fmin(fmax(start / (start - end), 0), 1);
}
