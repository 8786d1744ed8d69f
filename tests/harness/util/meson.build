programs = ['output', 'text']

test(
  'util shipped',
  executable(
    'test_util_shipped',
    'test_shipped.c',
    c_args: [
      '-DBIN_FOLDER="@0@"'.format(get_option('bindir')),
      '-DDATA_FOLDER="@0@"'.format(get_option('datadir')),
    ],
    include_directories: '..',
    dependencies: [layer_deps['util'], cmocka_dep],
  ),
  suite: 'harness',
  workdir: meson.current_build_dir(),
)
