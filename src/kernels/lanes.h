/* The table with which AVX2 packs chosen lanes side by side. */
#ifndef TKP_LANES_H
#define TKP_LANES_H

#include <stdint.h>

/* For each choice of 8 lanes, their numbers in order, four bits each. */
__attribute__((visibility("hidden"))) extern const uint32_t tkp_lane_orders[256];

#endif
