#include "harness/util/quantiles.h"

#include <math.h>
#include <stdlib.h>

int order_doubles(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(struct numbers numbers, double fraction) {
    SORT(numbers, order_doubles);
    double place = fraction * (double)(numbers.count - 1);
    double below = numbers.items[(size_t)floor(place)];
    double above = numbers.items[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}
