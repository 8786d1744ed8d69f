pthreadpool_dep = cc.find_library(
  'pthreadpool',
  has_headers: 'pthreadpool.h',
  required: get_option('threads'),
)
if not pthreadpool_dep.found() and not get_option('threads').disabled()
  message('Threads are off, because pthreadpool was not found. A batch runs on the calling thread.')
endif
library_deps = [sleef_dep, m_dep, pthreadpool_dep]
if pthreadpool_dep.found()
  library_deps += dependency('threads')
endif

# What the harness and the bindings link; never installed.
topkp_static = static_library(
  'topkp_static',
  files(
    'apply.c',
    'arguments.c',
    'batch.c',
    'candidates.c',
    'choice.c',
    'context.c',
    'distribution.c',
    'error.c',
    'filters.c',
    'logprobs.c',
    'names.c',
    'parameters.c',
    'records.c',
    'sample.c',
    'threads.c',
    'top_k.c',
    'uniform.c',
    'vectors.c',
    'warm_up.c',
    'workspace.c',
  ),
  objects: kernel_objects,
  c_args: library_args + [
    '-D_POSIX_C_SOURCE=200809L',
    '-DTKP_VERSION="@0@"'.format(meson.project_version()),
    '-DTKP_THREADS=@0@'.format(pthreadpool_dep.found().to_int()),
  ],
  dependencies: library_deps,
  kwargs: library_options,
)
topkp_static_dep = declare_dependency(
  link_with: topkp_static,
  include_directories: public_include,
  dependencies: library_deps,
)

# A wheel holds only the extension, which links the library statically.
installs_library = not get_option('python')
topkp_library = library(
  'topkp',
  objects: [kernel_objects, topkp_static.extract_all_objects(recursive: false)],
  dependencies: library_deps,
  version: meson.project_version(),
  soversion: 0,
  install: installs_library,
  build_by_default: installs_library,
)
topkp_dep = declare_dependency(link_with: topkp_library, include_directories: public_include)
meson.override_dependency('topkp', topkp_dep)

if installs_library
  install_headers('../../include/topkp.h')
  import('pkgconfig').generate(
    topkp_library,
    name: 'topkp',
    description: 'Exact top-k, top-p and min-p sampling of logits on a CPU',
  )
endif
