#include "kernels/lanes.h"

#define PLACE(m, i) ((((m) >> (i)) & 1U) * (i) << (4 * __builtin_popcount((m) % (1U << (i)))))
#define ORDER(m)                                                                                   \
    (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) |           \
     PLACE(m, 7))
#define ORDER4(m) ORDER(m), ORDER((m) + 1), ORDER((m) + 2), ORDER((m) + 3)
#define ORDER16(m) ORDER4(m), ORDER4((m) + 4), ORDER4((m) + 8), ORDER4((m) + 12)
#define ORDER64(m) ORDER16(m), ORDER16((m) + 16), ORDER16((m) + 32), ORDER16((m) + 48)

const uint32_t tkp_lane_orders[256] = {ORDER64(0U), ORDER64(64U), ORDER64(128U), ORDER64(192U)};
