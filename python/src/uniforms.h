/* The uniform at which each row draws. */
#ifndef BINDING_UNIFORMS_H
#define BINDING_UNIFORMS_H

#include "call.h"

/* Whether the call names a source: rng, uniform, or seed and step. */
bool has_randomness(const struct call *call);

/* Without one, tensors follow PyTorch's default generator, and arrays the random module. */
bool read_uniforms(struct call *call);

#endif
