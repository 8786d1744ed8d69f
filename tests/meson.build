cmocka_dep = dependency('cmocka')

if get_option('fuzzers')
  fuzz_dep = declare_dependency(compile_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
  fuzz_args = ['-seed=1', '-max_total_time=4', '-verbosity=0']
endif

subdir('library')
subdir('kernels')
if with_harness
  subdir('harness')
  subdir('profile')
endif
if llama_dep.found()
  subdir('llama.cpp')
endif
