#ifndef TKP_TILES_TOP_P_H
#define TKP_TILES_TOP_P_H

#include "kernels/kernel.h"

tkp_status PER_ISA(tkp_tiles_top_p)(struct job *job, double p, float inverse_temperature,
                                    struct cut *nucleus);

#endif
