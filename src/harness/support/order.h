/* Orders two things by several numbers, for qsort. */
#ifndef HARNESS_ORDER_H
#define HARNESS_ORDER_H

#include <stddef.h>

/* Each pair holds one key of both things; the first pair that differs decides. */
static inline int order_by_keys(const double (*pairs)[2], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

#endif
