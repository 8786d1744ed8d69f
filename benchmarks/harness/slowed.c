/* libtopkp with one call made a tenth slower: top-k 40. It stands for a regression that touches a
 * single everyday cell. Every other function is found in the library that this links. */
#include <dlfcn.h>
#include <time.h>
#include <topkp.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

tkp_status tkp_top_k(tkp_context *context, const tkp_batch *batch, const int64_t *k, size_t k_count,
                     size_t width, int32_t *ids, void *values, tkp_error *error) {
    static __typeof__(tkp_top_k) *real;
    if (!real)
        real = (__typeof__(real))dlsym(RTLD_NEXT, "tkp_top_k");
    if (*k != 40)
        return real(context, batch, k, k_count, width, ids, values, error);
    double before = seconds();
    double start = seconds();
    tkp_status status = real(context, batch, k, k_count, width, ids, values, error);
    double end = seconds();
    /* Reading the clock is part of the tenth. */
    double until = end + 0.1 * (end - start) - 4 * (start - before);
    while (seconds() < until)
        continue;
    return status;
}
