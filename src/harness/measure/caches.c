#include "harness/measure/caches.h"

#include "harness/measure/timer.h"
#include "harness/util/memory.h"

#include <stdint.h>
#include <sys/mman.h>

enum { WORDS_PER_LINE = 8, REMAPPED_BYTES = 4 << 20 };

static uint64_t *ballast;
static size_t ballast_words;
static volatile uint64_t sink;

double prepare_flush(size_t bytes) {
    static double seconds;
    if (ballast)
        return seconds;
    bytes = bytes > REMAPPED_BYTES ? bytes : REMAPPED_BYTES;
    ballast = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ballast == MAP_FAILED)
        out_of_memory();
    ballast_words = bytes / sizeof *ballast;
    /* Pages that were never written, or that are alike, may all be one page in the caches. */
    for (size_t word = 0; word < ballast_words; word += WORDS_PER_LINE)
        ballast[word] = word;
    flush_caches();
    double start = clock_seconds();
    flush_caches();
    seconds = clock_seconds() - start;
    return seconds;
}

/* Reading data leaves the branch predictor as it was. This takes more branches than any predictor
 * holds, each to the next. C cannot say that, since a compiler would drop them. */
__attribute__((noinline)) static void flush_branch_history(void) {
#define BRANCHES(conditional, jump)                                                                \
    ".rept 32768\n" conditional " 1f\n.p2align 3\n1: " jump " 2f\n.p2align 3\n2:\n.endr"
#if defined(__x86_64__)
    __asm__ volatile("cmp %%eax, %%eax\n" BRANCHES("je", "jmp") : : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile(BRANCHES("cbz xzr,", "b"));
#endif
}

/* Nor does it push out the translations of code pages. When this many pages change their
 * protection, the system drops all of the process's translations. */
static void flush_page_translations(void) {
    mprotect(ballast, REMAPPED_BYTES, PROT_NONE);
    mprotect(ballast, REMAPPED_BYTES, PROT_READ);
}

void flush_caches(void) {
    flush_branch_history();
    flush_page_translations();
    uint64_t sum = 0;
    for (size_t word = 0; word < ballast_words; word += WORDS_PER_LINE)
        sum += ballast[word];
    sink = sum;
}
