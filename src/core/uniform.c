#include <Random123/philox.h>
#include <topkp.h>

double tkp_uniform(uint64_t seed, uint64_t step) {
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    philox4x32_ctr_t counter = {{(uint32_t)step, (uint32_t)(step >> 32), 0, 0}};
    philox4x32_ctr_t bits = philox4x32(counter, key);
    return (double)(((uint64_t)bits.v[0] << 32 | bits.v[1]) >> 11) * 0x1p-53;
}
