profile_fixture = meson.current_source_dir() / 'fixtures/profile-v1.json'

test(
  'profile',
  executable(
    'test_profile',
    'test_profile.c',
    c_args: ['-D_DEFAULT_SOURCE', '-DFORMAT_1_FIXTURE="@0@"'.format(profile_fixture)],
    include_directories: [private_include, '../harness'],
    dependencies: [topkp_profile_static_dep, jansson_dep, cmocka_dep],
  ),
  suite: 'profile',
  timeout: 300,
)

if get_option('fuzzers')
  test(
    'profile',
    executable('fuzz_profile', 'fuzz_profile.c', dependencies: [fuzz_dep, topkp_profile_static_dep]),
    args: fuzz_args + ['-seed_inputs=' + profile_fixture],
    suite: 'fuzz',
  )
endif
