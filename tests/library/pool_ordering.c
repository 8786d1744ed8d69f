/* For TSan, which cannot see the futexes inside the system's pthreadpool. This states the two
 * orderings that the pool promises, and no others: the tasks start after the call begins, and the
 * call returns after they end. A race between tasks still shows. */
#include <pthreadpool.h>
#include <sanitizer/tsan_interface.h>

struct call {
    pthreadpool_task_1d_t task;
    void *argument;
    char begun, ended; /* only their addresses matter */
};

void __real_pthreadpool_parallelize_1d(pthreadpool_t pool, pthreadpool_task_1d_t task,
                                       void *argument, size_t range, uint32_t flags);

static void run_task(void *argument, size_t index) {
    struct call *call = argument;
    __tsan_acquire(&call->begun);
    call->task(call->argument, index);
    __tsan_release(&call->ended);
}

void __wrap_pthreadpool_parallelize_1d(pthreadpool_t pool, pthreadpool_task_1d_t task,
                                       void *argument, size_t range, uint32_t flags) {
    struct call call = {task, argument, 0, 0};
    __tsan_release(&call.begun);
    __real_pthreadpool_parallelize_1d(pool, run_task, &call, range, flags);
    __tsan_acquire(&call.ended);
}
