#include "harness/tuning/values.h"

#include "harness/analysis/naming.h"

#include <math.h>

static const double usual_ps[] = {0.1, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999};

/* INFINITY past the last. */
static double usual_value(tkp_slot slot, size_t index) {
    if (slot == TKP_SLOT_TOP_K)
        return ldexp(1, (int)index);
    return index < sizeof usual_ps / sizeof *usual_ps ? usual_ps[index] : INFINITY;
}

void fill_grid(tkp_slot slot, size_t vocab, const struct number_list *typed, size_t stride,
               struct number_list *grid) {
    /* At these, the filter is off and the slot is not used. */
    double off = slot == TKP_SLOT_TOP_K ? (double)vocab : 1;
    double low = usual_value(slot, 0);
    double high = slot == TKP_SLOT_TOP_K ? floor(0.75 * off) : 0.999;
    grid->count = 0;
    if (typed->count > 0) {
        low = typed->values[0];
        high = typed->values[typed->count - 1] < off ? typed->values[typed->count - 1]
                                                     : fmax(high, low);
    }
    for (size_t i = 0; i < typed->count && typed->values[i] < off; i++)
        number_list_add(grid, typed->values[i]);
    if (low >= off || high < low)
        return;
    number_list_add(grid, low);
    number_list_add(grid, high);
    for (size_t i = 0; usual_value(slot, i) < high; i += stride)
        if (usual_value(slot, i) > low)
            number_list_add(grid, usual_value(slot, i));
}

bool slot_of_job(enum job job, tkp_slot *slot, struct failure *failure) {
    *slot = job_uses_k(job) ? TKP_SLOT_TOP_K : TKP_SLOT_TOP_P;
    return job_uses_k(job) || job_uses_p(job) ||
           fail_usage(failure, "--job: %s has neither k nor p to choose a kernel by",
                      name_job(job).text);
}

void cell_set_value(struct cell *cell, tkp_slot slot, double value) {
    if (slot == TKP_SLOT_TOP_K)
        cell->k = (int64_t)value;
    else
        cell->p = value;
}
