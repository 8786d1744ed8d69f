/* What the compiler is told about how code runs. */
#ifndef TKP_HINTS_H
#define TKP_HINTS_H

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* With no history of a branch, the processor guesses that it is not taken. So hot code says which
 * way is the everyday one, and the compiler lays that out straight. */
#define USUALLY(condition) __builtin_expect(!!(condition), 1)
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* Keeps a rarer case out of the hot function that calls it. */
#define OUT_OF_LINE __attribute__((noinline))

#endif
