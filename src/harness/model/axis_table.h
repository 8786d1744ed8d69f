/* The one table of axes. A row gives struct cell a member, and gives the program an option, a part
 * of a cell's name, a member of the results file, a CSV column and an axis to plot along. The rest
 * of a row fills in struct axis. A cell's name lists the axes in this order.
 *
 * AXIS(C type, member, type, role, ...) */

AXIS(enum job, job, CHOICE, TASK, .option = "job", .title = "job", .choices = job_names,
     .is_bare = true, .is_required = true,
     .help = "top_k, top_p, chain, request, min_p, draw, apply, softmax, cumsum, all")
AXIS(const char *, contender, NAME, CONTENDER, .option = "kernel", .title = "contender",
     .usual.name = "auto", .is_bare = true, .is_required = true,
     .help = "from 'topkp list', or kernels, peers, all; settings follow a colon, as in "
             "radix:avx2 or bucket128:buckets=64")
AXIS(const char *, isa, NAME, VARIANT, .option = "isa", .title = "instruction set", .is_bare = true,
     .is_required = true, .help = "instruction sets from 'topkp list', or all")
AXIS(int64_t, vocab, WHOLE, ROWS, .option = "vocab", .title = "vocabulary", .phrase = "%s logits",
     .usual.number = 128256, .min = 1, .max = TKP_MAX_VOCAB, .is_required = true,
     .help = "vocabulary sizes, such as 32000,128256 or 32k..256k")
AXIS(int64_t, k, WHOLE, TASK, .option = "k", .title = "k", .phrase = "k %s", .parameter = "top_k",
     .min = 1, .max = TKP_MAX_VOCAB, .is_required = true,
     .jobs = JOB(TOP_K) | JOB(CHAIN) | JOB(REQUEST) | JOB(APPLY), .implies = JOB(TOP_K),
     .help = "such as 1,40,100..8000 (doubling), 10..90:20 or 1..1000:x10")
AXIS(double, p, REAL, TASK, .option = "p", .title = "p", .phrase = "p %s", .parameter = "top_p",
     .is_required = true, .jobs = JOB(TOP_P) | JOB(CHAIN) | JOB(REQUEST) | JOB(APPLY),
     .implies = JOB(TOP_P), .help = "such as 0.9,0.95 or 0.5..0.95:0.05")
AXIS(double, min_p, REAL, TASK, .option = "min-p", .title = "min-p", .phrase = "min-p %s",
     .parameter = "min_p", .jobs = JOB(MIN_P) | JOB(CHAIN) | JOB(REQUEST) | JOB(APPLY),
     .implies = JOB(MIN_P), .help = "for the jobs min_p, chain, request and apply")
AXIS(double, temperature, REAL, TASK, .option = "temperature", .title = "temperature",
     .phrase = "temperature %s", .parameter = "temperature", .jobs = DRAWING_JOBS | JOB(APPLY),
     .implies = JOB(CHAIN), .help = "for the jobs that draw, and apply")
AXIS(int64_t, history, WHOLE, TASK, .option = "history", .title = "history", .phrase = "history %s",
     .max = 1 << 20, .jobs = JOB(REQUEST), .implies = JOB(REQUEST),
     .help = "the tokens that a request's penalties cover")
AXIS(const char *, dist, NAME, ROWS, .option = "dist", .title = "distribution",
     .usual.name = "model", .is_required = true,
     .help = "from 'topkp list', or ordinary, awkward, real, all")
AXIS(double, entropy, REAL, ROWS, .option = "entropy", .title = "entropy", .phrase = "entropy %s",
     .min = 0.01, .max = 15,
     .help = "in nats: generated rows get it, and real rows within 0.5 of it are picked")
AXIS(enum half, half, CHOICE, ROWS, .option = "half", .title = "half", .phrase = "%s half",
     .choices = half_names, .help = "of the rows: tuning (the default), validation")
AXIS(tkp_dtype, dtype, CHOICE, VARIANT, .option = "dtype", .title = "dtype",
     .choices = tkp_dtype_names, .in_full = dtype_in_full,
     .help = "float32, float16, bfloat16, all")
AXIS(int64_t, batch, WHOLE, VARIANT, .option = "batch", .title = "batch", .phrase = "batch %s",
     .usual.number = 1, .min = 1, .max = 4096, .help = "rows in each call")
AXIS(int64_t, threads, WHOLE, VARIANT, .option = "threads", .title = "threads",
     .phrase = "%s threads", .usual.number = 1, .min = 1, .max = TKP_MAX_THREADS,
     .jobs = ~JOB(LIMIT), .help = "threads that share a batch")
AXIS(enum cache_state, cache, CHOICE, TASK, .option = "cache", .title = "cache",
     .choices = cache_state_names,
     .help = "warm (called again and again), cold (nothing cached), engine (only the row cached)")
AXIS(int64_t, buckets, WHOLE, CONTENDER, .option = "buckets", .title = "bucket count",
     .phrase = "%s buckets", .stored_as = {"bucket_count"}, .usual.number = 128, .min = 1,
     .max = TKP_MAX_BUCKETS, .contenders = bucket_contenders,
     .help = "bucket counts of bucket128 and llama_bucket")
AXIS(struct range, bucket_range, RANGE, CONTENDER, .option = "bucket-range",
     .title = "bucket range", .phrase = "over %s", .stored_as = {"bucket_low", "bucket_high"},
     .usual = {.number = -10, .high = 10}, .min = -1e30, .max = 1e30,
     .contenders = bucket_contenders, .help = "their ranges, such as -10..10,-20..30")
/* As in radix:avx2. It overrides `isa`, so that two instruction sets can meet in one series. */
AXIS(const char *, own_isa, NAME, CONTENDER, .title = "own instruction set", .usual.name = "")
/* The path of another build of libtopkp, which runs this kernel in place of the linked one. */
AXIS(const char *, library, NAME, CONTENDER, .title = "library", .usual.name = "")
