#include "harness/support/dtypes.h"

#include <strings.h>

enum { SPELLINGS = 3 };

static const char *const names[DTYPE_COUNT][SPELLINGS] = {
    [TKP_FLOAT32] = {"float32", "f32", "fp32"},
    [TKP_FLOAT16] = {"float16", "f16", "fp16"},
    [TKP_BFLOAT16] = {"bfloat16", "bf16"},
};

const char *dtype_name(tkp_dtype dtype) { return names[dtype][0]; }

bool parse_dtype(const char *name, tkp_dtype *dtype, struct failure *failure) {
    for (int known = 0; known < DTYPE_COUNT; known++) {
        for (int spelling = 0; spelling < SPELLINGS && names[known][spelling]; spelling++) {
            if (strcasecmp(name, names[known][spelling]) == 0) {
                *dtype = (tkp_dtype)known;
                return true;
            }
        }
    }
    return fail_usage(failure, "unknown dtype '%s'; use float32, float16 or bfloat16", name);
}
