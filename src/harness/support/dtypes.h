/* The names of the library's dtypes, as options and result files spell them. */
#ifndef HARNESS_DTYPES_H
#define HARNESS_DTYPES_H

#include "harness/support/failure.h"

#include <topkp.h>

enum { DTYPE_COUNT = 3 }; /* a tkp_dtype is below this */

/* "float32", "float16" or "bfloat16". */
const char *dtype_name(tkp_dtype dtype);

/* Takes those names and their short forms (f32, fp16, bf16) in either case. Any other is a usage
 * failure. */
bool parse_dtype(const char *name, tkp_dtype *dtype, struct failure *failure);

#endif
