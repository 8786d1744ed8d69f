#include "kernels/table.h"

/* Written by Meson from the lists in meson.build. */
#include "kernels/kernel_list.h"

static bool scalar_runs_here(void) { return true; }

#ifdef __aarch64__
static bool neon_runs_here(void) { return true; }
#endif

#ifdef __x86_64__
static bool avx2_runs_here(void) {
    /* Older compilers cannot ask for F16C, which every processor with AVX2 has. */
#if __clang_major__ >= 19 || (!defined(__clang__) && __GNUC__ >= 11)
    if (!__builtin_cpu_supports("f16c"))
        return false;
#endif
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
}

static bool avx512_runs_here(void) {
    return avx2_runs_here() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#endif

#define DEFINE_ISA(name)                                                                           \
    extern const struct primitives tkp_primitives_##name;                                          \
    static const struct isa isa_##name = {#name, &tkp_primitives_##name, name##_runs_here};
#define ISA_ROW(name) &isa_##name,

ISA_LIST(DEFINE_ISA)
const struct isa *const tkp_isas[] = {ISA_LIST(ISA_ROW) NULL};

void tkp_row_open(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab) {
    tkp_primitives_scalar.open_row(row, logits, dtype, vocab);
}

#define DECLARE_KERNEL(name, isa) extern const struct kernel_slots tkp_kernel_##name##_##isa;
#define KERNEL_ROW(name, isa) {#name, &isa_##isa, &tkp_kernel_##name##_##isa},

KERNEL_LIST(DECLARE_KERNEL)
const struct kernel tkp_kernels[] = {KERNEL_LIST(KERNEL_ROW){NULL, NULL, NULL}};
