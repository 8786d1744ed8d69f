project(
  'topkp',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'buildtype=release',
    'c_std=c11',
    'cpp_std=c++17',
    'default_library=both',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')
public_include = include_directories('include')
private_include = include_directories('src')

# A parent project or a wheel wants the library, not the harness and the tests.
standalone = not meson.is_subproject() and not get_option('python')
with_harness = get_option('harness').disable_auto_if(not standalone).allowed()
with_profile = with_harness or get_option('python') or get_option('profile')

m_dep = cc.find_library('m', required: false)
sleef_dep = dependency('sleef')
if with_profile
  jansson_dep = dependency('jansson')
endif

subdir('src/kernels')
subdir('src/core')
if with_profile
  subdir('src/profile')
endif
subdir('integrations')
if with_harness or get_option('tests')
  subdir('src/reference')
endif
if with_harness
  subdir('datasets')
  subdir('src/harness')
endif
if with_harness and llama_dep.found()
  subdir('benchmarks/llama.cpp')
endif
if get_option('python')
  subdir('python')
endif
if get_option('tests')
  subdir('tests')
endif
