project(
  'topkp',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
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
sleef_dep = dependency('sleef', required: false, allow_fallback: true)
missing = sleef_dep.found() ? [] : ['SLEEF']
if with_profile
  jansson_dep = dependency('jansson', required: false, allow_fallback: true)
  missing += jansson_dep.found() ? [] : ['Jansson']
endif
if get_option('python')
  python_headers = import('python').find_installation('python3').dependency(required: false)
  missing += python_headers.found() ? [] : ['Python.h']
endif
# Someone who typed `pip install` has not read the manual, and sees only the end of this log.
if missing.length() > 0
  error(
    '\n  '.join([
      'topkp cannot find @0@. One of these installs what it needs:'.format(' and '.join(missing)),
      'sudo apt-get install pkg-config libsleef-dev libjansson-dev python3-dev',
      'sudo dnf install pkgconf sleef-devel jansson-devel python3-devel',
      'brew install pkgconf sleef jansson',
      'conda install -c conda-forge pkg-config sleef jansson    (needs no root)',
    ]),
  )
endif

subdir('src/kernels')
subdir('src/core')
if with_profile
  subdir('src/profile')
endif
subdir('integrations')
if installs_library
  subdir('cmake')
endif
if with_harness or get_option('tests')
  subdir('src/reference')
endif
if with_harness
  subdir('datasets')
  subdir('src/harness')
endif
if with_harness
  subdir('benchmarks/requests')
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
