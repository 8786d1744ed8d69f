topkp_llama = library(
  'topkp-llama',
  'sampler.c',
  'records.c',
  'state.c',
  c_args: library_args,
  include_directories: private_include,
  # With a copy of the library inside, the raw call waits for one stretch of code and not for two.
  dependencies: [topkp_static_dep, llama_dep],
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
topkp_llama_dep = declare_dependency(
  link_with: topkp_llama,
  include_directories: '.',
  dependencies: [topkp_dep, llama_dep],
)
meson.override_dependency('topkp-llama', topkp_llama_dep)

install_headers('topkp_llama.h')
import('pkgconfig').generate(
  name: 'topkp-llama',
  description: 'topkp as a llama.cpp sampler',
  libraries: ['-L${libdir}', '-ltopkp-llama'],
  requires: ['topkp', 'llama'],
)
