sources += files('compiler.c', 'library.c', 'limit.c', 'loader.c', 'peers.c', 'plugin.c')
needs += cc.find_library('dl', required: false)

# Another build of libtopkp must bind to its own symbols, even if the user links with -rdynamic.
needs += declare_dependency(
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,libtopkp_static.a'),
)

# The second copy is the one that --plugin compiles with, wherever the installation is moved.
plugin_header = files('../../../../include/topkp_plugin.h')
install_headers(plugin_header)
install_data(plugin_header, install_dir: get_option('datadir') / 'topkp' / 'include')

foreach isa : isas
  needs += declare_dependency(
    link_with: static_library(
      'passes_' + isa,
      'passes.c',
      c_args: isa_args[isa],
      dependencies: topkp_static_dep,
      kwargs: library_options,
    ),
  )
endforeach

peer_sources = files('standard.cpp')
peer_deps = [dependency('glib-2.0', include_type: 'system')]
peers_found = []

if llama_dep.found()
  peer_sources += files('llama_cpp.cpp')
  peer_deps += llama_dep
  peers_found += '-DHAVE_LLAMA'
  build_libraries += 'llama.cpp' # its pkg-config file does not carry the release
endif

# 1.4 is the release that the adapter was tried with; Debian 12's 1.0.3 has no VQPartialSort.
highway_deps = []
foreach name : ['libhwy-contrib', 'libhwy']
  highway_deps += dependency(
    name,
    version: '>=1.4',
    method: 'pkg-config',
    include_type: 'system',
    required: get_option('highway'),
  )
endforeach
if highway_deps[0].found() and highway_deps[1].found()
  peer_sources += files('highway.cpp')
  peer_deps += highway_deps
  peers_found += '-DHAVE_HIGHWAY'
  build_libraries += 'Highway ' + highway_deps[0].version()
endif

# The peers are built apart from the harness, so that the user's flags reach them unchanged.
# Where the linker happens to put a short scalar loop can cost it a third of its speed. Aligned
# loops keep the peers at their best, and the same from one build to the next.
needs += declare_dependency(
  compile_args: peers_found,
  link_with: static_library(
    'peers',
    peer_sources,
    cpp_args: ['-falign-functions=64', '-falign-loops=64'],
    include_directories: [public_include, private_include],
    dependencies: peer_deps,
  ),
)
