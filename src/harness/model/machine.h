/* The machine and the build that results came from. Text is never NULL. */
#ifndef HARNESS_MACHINE_H
#define HARNESS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

struct machine {
    const char *host;
    const char *cpu;       /* the model's name */
    const char *arch;      /* x86_64, aarch64 */
    const char *os;        /* name and release */
    const char *isas;      /* those usable here, best last: "scalar avx2 avx512" */
    const char *core_kind; /* of the timed thread on a hybrid CPU, if that is known; else empty */
    int64_t cpus;          /* that this process may use */
    int64_t cpu_index;     /* the one that runs the timed thread, as the system numbers it */
    bool pinned;
    int64_t cache_bytes[3];   /* that CPU's L1 data, L2 and L3; 0 if absent or unknown */
    int64_t cache_sharing[3]; /* the CPUs that share each */
};

struct build {
    const char *version;
    const char *id; /* a checksum of the compiled library */
    const char *compiler;
    const char *flags;
    const char *libraries; /* "SLEEF 3.5.1, Google Benchmark 1.7.1, ..." */
};

const char *best_isa_of(const struct machine *machine);

#endif
