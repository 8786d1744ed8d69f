#include "harness/results/published.h"

const struct published_point published_curve[PUBLISHED_POINTS] = {
    {100, 1.000},
    {200, 1.048},
    {500, 1.389},
    {1000, 1.812},
    {2000, 2.358},
    {4000, 2.816},
    {PUBLISHED_K, PUBLISHED_SPEEDUP},
    {16000, 2.611},
    {31780, 1.848},
    {32000, 1.384},
};

const char *published_verdict(double speedup) {
    if (speedup < 0.85 * PUBLISHED_SPEEDUP)
        return "below";
    return speedup > 1.15 * PUBLISHED_SPEEDUP ? "exceeds" : "matches";
}

struct cell published_cell(const char *contender) {
    struct cell cell = cell_default(JOB_TOP_K);
    cell_set_contender(&cell, contender);
    cell_set_dist(&cell, "normal");
    cell.vocab = PUBLISHED_VOCAB;
    cell.k = PUBLISHED_K;
    return cell;
}
