foreach name : ['workload', 'bench', 'results']
  test(
    'measure ' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [harness_dep, cmocka_dep]),
    workdir: meson.current_build_dir(),
    timeout: 120,
  )
endforeach

if host_machine.system() != 'darwin' # Apple's linker cannot wrap
  test(
    'measuring without memory',
    executable(
      'test_measure_no_memory',
      'test_no_memory.c',
      link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc',
      dependencies: [harness_dep, cmocka_dep],
    ),
    workdir: meson.current_build_dir(),
    timeout: 120,
  )
endif

if get_option('fuzzers')
  seed = meson.current_source_dir() / 'format-1' / 'sweep.json'
  foreach name, args : {'fuzz_axes': [], 'fuzz_results': ['-seed_inputs=' + seed]}
    fuzzer = executable(name, name + '.c', dependencies: [fuzz_dep, harness_dep])
    test(name, fuzzer, args: fuzz_args + args, suite: 'fuzz')
  endforeach
endif
