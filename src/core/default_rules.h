/* Rules for tkp_options, written by `topkp tune`.
 * Tuned on: AMD EPYC (family 26, model 2)
 * Rows: usual
 */
#pragma once

#include <topkp.h>

enum { default_rules_count = 19 };

/* slot, dtype, vocabulary from and to, k or p from and to, kernel, instruction set */
static const tkp_rule default_rules[default_rules_count] = {
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 1, 40000, 1, 245, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 1, 40000, 246, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 40001, 80000, 1, 323, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 40001, 80000, 324, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 80001, 4194304, 1, 662, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 80001, 4194304, 663, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 1, 80000, 1, 280, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 1, 80000, 281, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 80001, 180000, 1, 677, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 80001, 180000, 678, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 180001, 4194304, 1, 1006, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_BFLOAT16, 180001, 4194304, 1007, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 40000, 1, 127, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 40000, 128, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 40001, 80000, 1, 232, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 40001, 80000, 233, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 80001, 4194304, 1, 476, "tiles", "avx512"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 80001, 4194304, 477, 4194304, "sampled", "avx512"},
    {TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, 4194304, 0, 1, "tiles", "avx512"},
};
