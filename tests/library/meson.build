library_test_deps = [reference_dep, cmocka_dep, dependency('threads')]
library_test_args = [
  '-D_DEFAULT_SOURCE',
  '-DHAS_SANITIZER=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
]
library_test_support = static_library(
  'library_test_support',
  'support.c',
  'workload.c',
  dependencies: library_test_deps,
)

# Each program, with its extra dependencies.
library_tests = {
  'agreement': [],
  'arguments': [],
  'ascend': [],
  'batches': [],
  'contexts': [],
  'draws': [],
  'known_answers': [],
  'parameters': [],
  'reference': [],
  'requests': [],
  'shortcuts': [],
}
wrap_allocator = '-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=free'
if cc.has_link_argument('-Wl,--wrap=malloc')
  library_tests += {'memory': declare_dependency(link_args: wrap_allocator)}
endif
if get_option('b_sanitize') == 'thread' and pthreadpool_dep.found()
  library_tests += {
    'batches': declare_dependency(
      sources: 'pool_ordering.c',
      link_args: '-Wl,--wrap=pthreadpool_parallelize_1d',
    ),
  }
endif

# The long program runs in parts, so that they share the cores.
agreement_parts = [
  'real_rows',
  'largest_vocabulary',
  'extremes_of_mass',
  'medium_rows',
  'short_rows',
  'every_16_bit_value',
  'digest',
]

foreach name, extra_deps : library_tests
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: library_test_args,
    link_with: library_test_support,
    dependencies: [library_test_deps, extra_deps],
  )
  foreach part : name == 'agreement' ? agreement_parts : [name]
    test(part, program, args: 'test_' + part, suite: 'library', timeout: 900)
  endforeach
endforeach

if get_option('fuzzers')
  fuzz_operations = executable(
    'fuzz_operations',
    'fuzz_operations.c',
    dependencies: [reference_dep, fuzz_dep],
  )
  test('operations', fuzz_operations, args: fuzz_args, suite: 'fuzz', timeout: 900)
endif
