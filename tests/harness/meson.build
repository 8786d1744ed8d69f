# The folders mirror src/harness. Each meson.build names its cmocka programs, test_NAME.c, in
# `programs`, and its fuzz targets, fuzz_NAME.c, with their further arguments, in `fuzzers`.
foreach layer : ['util', 'model', 'analysis', 'render', 'data', 'measure', 'plan', 'commands']
  programs = []
  fuzzers = {}
  subdir(layer)
  foreach name : programs
    test(
      layer + ' ' + name,
      executable(
        f'test_@layer@_@name@',
        layer / f'test_@name@.c',
        dependencies: [layer_deps[layer], cmocka_dep],
      ),
      suite: 'harness',
      workdir: meson.current_build_dir(),
      timeout: 120,
    )
  endforeach
  foreach name, arguments : get_option('fuzzers') ? fuzzers : {}
    test(
      name,
      executable(f'fuzz_@name@', layer / f'fuzz_@name@.c', dependencies: [fuzz_dep, layer_deps[layer]]),
      args: fuzz_args + arguments,
      suite: 'fuzz',
    )
  endforeach
endforeach
