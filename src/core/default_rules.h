/* Rules for tkp_options, written by `topkp tune`.
 * Tuned on: AMD EPYC (family 26, model 2)
 * Rows: usual
 * Cache: engine
 * The machine was noisy: repeated timings typically spread by 11%, and other work took 0.1% of the
 * timed core. Close results are unsure: measure again when it is idle, or pick another core with
 * --cpu.
 */
#pragma once

#include <topkp.h>

enum { default_rules_count = 15 };

/* slot, dtype, vocabulary from and to, k or p from and to, kernel, instruction set */
static const tkp_rule default_rules[default_rules_count] = {
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 80001, 180000, 1, 1265, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 80001, 180000, 1266, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 180001, 4194304, 1, 1967, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 180001, 4194304, 1968, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 40001, 180000, 1, 1024, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 40001, 180000, 1025, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 180001, 4194304, 1, 2785, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 180001, 4194304, 2786, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 40000, 1, 1141, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 40000, 1142, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 40001, 180000, 1, 640, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 40001, 180000, 641, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 180001, 4194304, 1, 1639, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 180001, 4194304, 1640, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, 4194304, 0, 1, "tiles", "avx512"},
};
