add_languages('cpp', native: false)

# The user's flags are for the contenders. The harness itself relies on NaN and the infinities.
harness_args = [
  '-fno-fast-math',
  '-D_POSIX_C_SOURCE=200809L',
  '-D_DEFAULT_SOURCE',
  '-D_DARWIN_C_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68',
  '-DTKP_THREADS=@0@'.format(pthreadpool_dep.found().to_int()),
]
harness_dep = declare_dependency(
  compile_args: harness_args,
  include_directories: private_include,
  dependencies: [
    topkp_static_dep,
    jansson_dep,
    m_dep,
    dependency('glib-2.0', version: '>=2.68', include_type: 'system'),
  ],
)

# From the bottom up: a folder includes only those before it, which scripts/check-layers checks.
layers = ['util', 'model', 'analysis', 'render', 'data', 'measure', 'plan', 'commands']

# Each folder's meson.build sets `sources`, and `needs` if it brings in other libraries. Tests link
# layer_deps[FOLDER], which holds that folder and those before it.
layer_deps = {}
foreach layer : layers
  needs = []
  subdir(layer)
  harness_dep = declare_dependency(
    link_with: static_library('harness_' + layer, sources, dependencies: [harness_dep, needs]),
    dependencies: [harness_dep, needs],
  )
  layer_deps += {layer: harness_dep}
endforeach

topkp_program = executable('topkp', 'commands/main.c', dependencies: harness_dep, install: true)
