sources = files(
  'child.c',
  'dtypes.c',
  'failure.c',
  'leftovers.c',
  'memory.c',
  'output.c',
  'quantiles.c',
  'shipped.c',
  'text.c',
)

data_from_program = []
foreach folder : get_option('bindir').split('/')
  data_from_program += '..'
endforeach
shipped_paths = configuration_data()
shipped_paths.set_quoted(
  'DATA_FROM_PROGRAM',
  '/'.join(data_from_program) / get_option('datadir') / 'topkp',
)
shipped_paths.set_quoted('DATA_FOLDER', get_option('prefix') / get_option('datadir') / 'topkp')
shipped_paths.set_quoted('SOURCE_FOLDER', meson.project_source_root())
configure_file(output: 'shipped_paths.h', configuration: shipped_paths)
