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
  ['contenders.c', 'decode_loop.c', 'engine.c', 'jobs.c', 'table.c'],
  # Later builds of llama.cpp deprecate llama_decode, but build 9222 lacks what replaces it.
  c_args: ['-D_GNU_SOURCE', '-Wno-deprecated-declarations'],
  include_directories: private_include,
  link_with: readers,
  dependencies: [topkp_llama_dep, dependency('popt'), cc.find_library('dl', required: false), m_dep],
)
