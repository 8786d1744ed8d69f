#include "harness/model/published.h"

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

struct cell published_cell(const char *contender) {
    struct cell cell = usual_cell(JOB_TOP_K);
    cell.contender = contender;
    cell.dist = "normal";
    cell.vocab = PUBLISHED_VOCAB;
    cell.k = PUBLISHED_K;
    return cell;
}
