/* The code of everyday calls, kept together so that a call can fetch all of it at once.
 *
 * An engine samples once after each pass of its model, which has pushed this code out of every
 * cache. Met as it runs, each page and many a line would be a separate wait for memory. */
#ifndef TKP_HOT_H
#define TKP_HOT_H

#include "kernels/tile.h"

/* Meson defines ISA for each build of the vector code: PER_ISA(tkp_x) is then tkp_x_avx2, say. */
#define JOIN_NAMES(name, isa) name##_##isa
#define WITH_SUFFIX(name, isa) JOIN_NAMES(name, isa)
#define PER_ISA(name) WITH_SUFFIX(name, ISA)

#define QUOTED(text) #text
#define NAME_OF(name) QUOTED(name)

/* Each build of the vector code has sections of its own, and the rest shares one. */
#ifdef ISA
#define SECTION_OF(part) PER_ISA(tkp_##part)
#else
#define SECTION_OF(part) tkp_##part
#endif

struct memory_range {
    const char *start, *end;
};

/* Linux's linkers mark where a section starts and ends, and there code can be read. */
#ifdef __linux__
#define CAN_READ_CODE true
#define IN_SECTION(part) __attribute__((noinline, section(NAME_OF(SECTION_OF(part)))))
#define SECTION_START(part) WITH_SUFFIX(__start, SECTION_OF(part))
#define SECTION_STOP(part) WITH_SUFFIX(__stop, SECTION_OF(part))
#define DECLARE_SECTION(part)                                                                      \
    __attribute__((visibility("hidden"))) extern const char SECTION_START(part)[],                 \
        SECTION_STOP(part)[]
#define SECTION_RANGE(part)                                                                        \
    { SECTION_START(part), SECTION_STOP(part) }
#else
#define CAN_READ_CODE false
#define IN_SECTION(part)
#define DECLARE_SECTION(part) struct memory_range
#define SECTION_RANGE(part)                                                                        \
    { NULL, NULL }
#endif

#define HOT IN_SECTION(hot)             /* runs in every call */
#define HOT_CUTS IN_SECTION(hot_cuts)   /* runs where a list is cut or drawn from by exact mass */
#define HOT_TOP_P IN_SECTION(hot_top_p) /* runs in the top-p slot */
#define HOT_EDITS IN_SECTION(hot_edits) /* runs for a row with edits */
#define HOT_PATCHES IN_SECTION(hot_patches) /* runs where edit_few() will not do */

/* Loads a byte. A prefetch would not do: one is dropped while its page is not yet
 * translated, and after a model's pass none is. */
static inline void touch(const void *byte) { (void)*(const volatile char *)byte; }

ALWAYS_INLINE void touch_range(struct memory_range range) {
#pragma GCC unroll 1
    for (const char *line = range.start; line < range.end; line += CACHE_LINE)
        touch(line);
}

DECLARE_SECTION(hot);

/* The first thing for an exported function to do: even the next call would be a wait. */
ALWAYS_INLINE void touch_hot_code(void) { touch_range((struct memory_range)SECTION_RANGE(hot)); }

/* `address` may lie outside any object, since a prefetch never faults. */
#define PREFETCH(address, locality)                                                                \
    __builtin_prefetch((const void *)(address), 0, locality) /* NOLINT(performance-no-int-to-ptr)  \
                                                              */
#define TO_FIRST_LEVEL 3
#define TO_SECOND_LEVEL 2

static inline struct memory_range range_of(const void *start, size_t size) {
    return (struct memory_range){start, (const char *)start + size};
}

#endif
