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
