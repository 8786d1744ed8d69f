test(
  'file support',
  executable(
    'test_support',
    'test_support.c',
    c_args: [
      '-DBIN_FOLDER="@0@"'.format(get_option('bindir')),
      '-DDATA_FOLDER="@0@"'.format(get_option('datadir')),
    ],
    dependencies: [harness_dep, cmocka_dep],
  ),
  workdir: meson.current_build_dir(),
)

wrap_allocators = '-Wl,--wrap=malloc,--wrap=calloc,--wrap=strdup,--wrap=strndup,--wrap=realpath'
if host_machine.system() != 'darwin' # Apple's linker cannot wrap
  test(
    'files without memory',
    executable(
      'test_no_memory',
      'test_no_memory.c',
      c_args: '-DSOME_LOGITS="@0@"'.format(meson.project_source_root() / 'datasets/gpt2.tuning.npy'),
      link_args: wrap_allocators,
      dependencies: [harness_dep, cmocka_dep],
    ),
    workdir: meson.current_build_dir(),
  )
endif

if get_option('fuzzers')
  seeds = []
  foreach name : ['npy', 'npy-fortran', 'safetensors', 'safetensors-two', 'text']
    seeds += meson.current_source_dir() / 'seeds' / name
  endforeach
  foreach name, args : {'fuzz_files': ['-seed_inputs=' + ','.join(seeds)], 'fuzz_parameters': []}
    fuzzer = executable(name, name + '.c', dependencies: [fuzz_dep, harness_dep])
    test(name, fuzzer, args: fuzz_args + args, suite: 'fuzz')
  endforeach
endif
