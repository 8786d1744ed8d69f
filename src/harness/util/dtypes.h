/* The library's dtypes, as people type them. */
#ifndef HARNESS_DTYPES_H
#define HARNESS_DTYPES_H

/* The name in tkp_dtype_names of a short form such as f32, fp16 or bf16; else `word` itself. */
const char *dtype_in_full(const char *word);

#endif
