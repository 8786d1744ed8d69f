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
#define DECLARE_SECTION(part) extern const char tkp_no_section[]
#define SECTION_RANGE(part)                                                                        \
    { NULL, NULL }
#endif

/* Every call fetches the first of these on entry, and each of the others when it comes to need it.
 */
#define HOT IN_SECTION(hot)
#define HOT_EDITS IN_SECTION(hot_edits)     /* for a row with edits */
#define HOT_TOP_P IN_SECTION(hot_top_p)     /* for top-p without top-k */
#define HOT_RANK IN_SECTION(hot_rank)       /* puts a short list in rank order */
#define HOT_PATCHES IN_SECTION(hot_patches) /* makes and reads patches */
#define HOT_CUTS IN_SECTION(hot_cuts)       /* for a longer list, or one cut by exact mass */

enum part { PART_EDITS = 1, PART_TOP_P = 2, PART_RANK = 4, PART_PATCHES = 8, PART_CUTS = 16 };

/* Loads a byte. A prefetch would not do: one is dropped while its page is not yet translated,
 * and after a model's pass none is. */
static inline void touch(const void *byte) { (void)*(const volatile char *)byte; }

ALWAYS_INLINE void touch_range(struct memory_range range) {
#pragma GCC unroll 1
    for (const char *line = range.start; line < range.end; line += CACHE_LINE)
        touch(line);
}

/* Only code that calls into a section may name it, since a linker drops one that is not called. */
#define TOUCH_SECTION(part)                                                                        \
    do {                                                                                           \
        DECLARE_SECTION(part);                                                                     \
        touch_range((struct memory_range)SECTION_RANGE(part));                                     \
    } while (0)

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
