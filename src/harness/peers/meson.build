harness_sources += files('peers.c', 'race.c', 'race_table.c')

peer_sources = files('standard.cpp')
peer_deps = []

if llama_dep.found()
  peer_sources += files('llama_cpp.cpp')
  peer_deps += llama_dep
  harness_args += '-DHAVE_LLAMA'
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
with_highway = highway_deps[0].found() and highway_deps[1].found()
if with_highway
  peer_sources += files('highway.cpp')
  peer_deps += highway_deps
  harness_args += '-DHAVE_HIGHWAY'
endif

# Where the linker happens to put a short scalar loop can cost it a third of its speed. Aligned
# loops keep the peers at their best, and the same from one build to the next.
peer_adapters = static_library(
  'peer_adapters',
  peer_sources,
  cpp_args: ['-falign-functions=64', '-falign-loops=64'],
  include_directories: [public_include, private_include],
  dependencies: peer_deps,
)
harness_deps += declare_dependency(link_with: peer_adapters)
