harness_sources += files('peers.c', 'race.c', 'race_table.c', 'standard.cpp')

if llama_dep.found()
  harness_sources += files('llama_cpp.cpp')
  harness_deps += llama_dep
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
  harness_sources += files('highway.cpp')
  harness_deps += highway_deps
  harness_args += '-DHAVE_HIGHWAY'
endif
