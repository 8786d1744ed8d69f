/* The vector code's tables, in one place so that a call can fetch them with its hot code. */
#ifndef TKP_LANES_H
#define TKP_LANES_H

#include <stdint.h>

struct lane_tables {
    _Alignas(64) uint32_t numbers[16];
    uint32_t orders[256]; /* for each choice of 8 lanes, their numbers in order, four bits each */
};

__attribute__((visibility("hidden"))) extern const struct lane_tables tkp_lane_tables;

#endif
