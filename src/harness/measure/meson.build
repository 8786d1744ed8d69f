benchmark_dep = dependency('benchmark', include_type: 'system')
hwloc_dep = dependency('hwloc', version: '>=2.4', include_type: 'system')
needs = [benchmark_dep, hwloc_dep, reference_dep]

sources = files(
  'answer.c',
  'build.c',
  'caches.c',
  'call.c',
  'contender.c',
  'core_kinds.c',
  'placement.c',
  'progress.c',
  'repetition.c',
  'request.c',
  'rounds.c',
  'schedule.c',
  'stopwatch.c',
  'timer.cpp',
  'worker.c',
)

build_libraries = [
  'SLEEF ' + sleef_dep.version(),
  'Google Benchmark ' + benchmark_dep.version(),
  'hwloc ' + hwloc_dep.version(),
]
subdir('contenders')

build_flags = ['-O' + get_option('optimization')] + get_option('c_args')
if get_option('cpp_args') != get_option('c_args')
  build_flags += ['C++:'] + get_option('cpp_args')
endif
if get_option('b_sanitize') != 'none'
  build_flags += '-fsanitize=' + get_option('b_sanitize')
endif
if get_option('b_lto')
  build_flags += '-flto'
endif

build_facts = configuration_data()
build_facts.set_quoted('BUILD_COMPILER', cc.get_id() + ' ' + cc.version())
build_facts.set_quoted('BUILD_FLAGS', ' '.join(build_flags))
build_facts.set_quoted('BUILD_LIBRARIES', ', '.join(build_libraries))
configure_file(output: 'build_facts.h', configuration: build_facts)

# An edited kernel keeps its version number, so a build is known by the library's checksum.
sources += custom_target(
  input: topkp_static,
  output: 'build_id.h',
  command: [find_program('build_id.sh'), '@INPUT@'],
  capture: true,
)
