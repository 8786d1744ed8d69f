/* The machine and the build that a measurement came from. Both descriptions are plain values. */
#ifndef HARNESS_MACHINE_H
#define HARNESS_MACHINE_H

#include "harness/support/failure.h"

#include <stddef.h>

struct machine {
    char host[128];
    char cpu[128];      /* the model's name */
    char arch[32];      /* x86_64, aarch64 */
    char os[128];       /* name and release */
    char isas[64];      /* those usable here, best last: "scalar avx2 avx512" */
    char core_kind[32]; /* on a hybrid CPU "performance" or "efficiency"; else empty */
    size_t cpus;        /* that this process may use */
    size_t cpu_index;   /* the one that runs the timed thread, as the system numbers it */
    bool pinned;
    size_t cache_bytes[3];   /* that CPU's L1 data, L2 and L3; 0 if absent or unknown */
    size_t cache_sharing[3]; /* the CPUs that share each */
};

struct build {
    char version[32];
    char id[32]; /* a checksum of the compiled library */
    char compiler[128];
    char flags[512];
    char libraries[512]; /* "SLEEF 3.5.1, Google Benchmark 1.7.1, ..." */
};

struct build this_build(void);

/* The topology, and the CPU chosen in it. */
struct placement;

/* Describes the machine and pins this thread, if it may. `cpu` is a CPU's number, "performance",
 * "efficiency", or NULL for a core of the fastest kind. */
struct placement *placement_open(const char *cpu, struct machine *machine, struct failure *failure);

/* Threads inherit their maker's CPUs: start workers between these two calls. */
void placement_move_aside(const struct placement *placement);
void placement_pin(const struct placement *placement);

/* Unpins the thread. NULL is allowed. */
void placement_close(struct placement *placement);

#endif
