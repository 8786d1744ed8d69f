/* cmocka, with the headers that must come before it. */
#ifndef MEASURE_TESTING_H
#define MEASURE_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#undef fail /* the harness has a function of that name */

#endif
