add_languages('cpp', native: false)

# Each folder adds its sources, and the libraries that they need.
harness_sources = []
harness_deps = [topkp_static_dep, reference_dep, jansson_dep, dependency('popt'), m_dep]
harness_args = ['-D_POSIX_C_SOURCE=200809L', '-D_DEFAULT_SOURCE', '-D_DARWIN_C_SOURCE']
harness_args += '-DTKP_THREADS=@0@'.format(pthreadpool_dep.found().to_int())

subdir('support')
subdir('limits')
subdir('files')
subdir('workload')
subdir('peers')
subdir('measure')
subdir('results')
subdir('analysis')
subdir('process')
subdir('tuning')
subdir('report')
subdir('cli')

harness_lib = static_library(
  'harness',
  harness_sources,
  c_args: harness_args,
  include_directories: private_include,
  dependencies: harness_deps,
)
harness_dep = declare_dependency(
  link_with: harness_lib,
  compile_args: harness_args,
  include_directories: private_include,
  dependencies: harness_deps,
)

topkp_program = executable('topkp', 'cli/main.c', dependencies: harness_dep, install: true)
