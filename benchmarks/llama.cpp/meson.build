readers = []
foreach isa : isas
  readers += static_library(
    'read_' + isa,
    'read.c',
    c_args: isa_args[isa],
    dependencies: sleef_dep,
    build_by_default: false,
    kwargs: library_options,
  )
endforeach

executable(
  'decode_loop',
  ['contenders.c', 'decode_loop.c', 'engine.c'],
  c_args: ['-D_GNU_SOURCE'],
  include_directories: private_include,
  link_with: readers,
  dependencies: [topkp_llama_dep, dependency('popt'), cc.find_library('dl', required: false)],
)
