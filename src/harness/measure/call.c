#include "harness/measure/call.h"

#include "harness/data/workload.h"
#include "harness/measure/request.h"
#include "kernels/half.h"

#include <stdlib.h>
#include <unistd.h>

enum { PAGE = 4096 };

/* Written to, so that no timed call pays for the first touch of a page. */
static void *allocate_pages(size_t bytes) {
    size_t padded = (bytes / PAGE + 1) * PAGE;
    void *pages = aligned_alloc(PAGE, padded);
    if (!pages)
        out_of_memory();
    return memset(pages, 1, padded);
}

/* Which physical pages hold a row decides how well it fits L2, and can double a fast call's time.
 * So all the contenders of a round share one place. The first pages that a new process gets are the
 * scattered ones that the last gave back, so a varying number of those are set aside. */
static void *place_for_rows(size_t bytes) {
    static void *place;
    static size_t size;
    if (!place)
        keep(allocate_pages((size_t)PAGE * (512 + (size_t)getpid() * 97 % 512)));
    if (bytes > size) {
        free(place);
        size = bytes;
        place = allocate_pages(size);
    }
    return place;
}

static size_t row_bytes(const struct call *call) {
    return call->batch.vocab * tkp_dtype_size(call->batch.dtype);
}

size_t call_ids_per_row(const struct call *call) {
    return call->cell->job == JOB_TOP_K ? call->width : 1;
}

size_t call_out_bytes_per_row(const struct call *call) {
    enum job job = call->cell->job;
    if (job_is_in(job, DRAWING_JOBS))
        return 0;
    if (job == JOB_SOFTMAX || job == JOB_CUMSUM)
        return call->batch.vocab * sizeof(float);
    return job == JOB_TOP_K ? call->width * tkp_dtype_size(call->batch.dtype) : row_bytes(call);
}

size_t call_row_index(const struct call *call, size_t place) {
    return (call->first_row + place) % call->rows->count;
}

void call_open(struct call *call, const struct cell *cell, struct rows *rows) {
    size_t count = (size_t)cell->batch;
    *call = (struct call){
        .cell = cell,
        .batch = {.dtype = cell->dtype, .rows = count, .vocab = (size_t)cell->vocab},
        .params_count = cell->job == JOB_REQUEST ? count : 1,
        .uniforms = allocate(count, sizeof *call->uniforms),
        .width = (size_t)(cell->k > 0 && cell->k < cell->vocab ? cell->k : cell->vocab),
        .rows = rows,
        .requests = cell->job == JOB_REQUEST ? make_requests(cell, rows) : NULL,
    };
    call->batch.logits = place_for_rows(count * row_bytes(call));
    call->ids = allocate_pages(count * call_ids_per_row(call) * sizeof *call->ids);
    call->out = allocate_pages(count * call_out_bytes_per_row(call));
    call->params = allocate(call->params_count, sizeof *call->params);
    call->params[0] = cell_params(cell);
}

void call_close(struct call *call) {
    free(call->params);
    free(call->uniforms);
    free(call->ids);
    free(call->out);
    free(call->requests);
}

void call_choose_rows(struct call *call, size_t first_row) {
    call->first_row = first_row;
    for (size_t place = 0; place < call->batch.rows; place++) {
        call->uniforms[place] = tkp_uniform(0, first_row + place);
        if (call->requests)
            call->params[place] = call->requests[call_row_index(call, place)].params;
    }
}

void call_write_rows(struct call *call) {
    for (size_t place = 0; place < call->batch.rows; place++)
        memcpy((char *)call->batch.logits + place * row_bytes(call),
               row_at(call->rows, call_row_index(call, place)), row_bytes(call));
}
