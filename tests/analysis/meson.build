profile_fixture = meson.current_source_dir() / 'fixtures/profile-v1.json'

foreach name : ['crossover', 'profile', 'report_no_memory', 'rules', 'tuner']
  test(
    name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      c_args: '-DFORMAT_1_FIXTURE="@0@"'.format(profile_fixture),
      dependencies: [harness_dep, cmocka_dep],
    ),
    suite: 'analysis',
    timeout: 300,
  )
endforeach

if get_option('fuzzers')
  test(
    'fuzz_profile',
    executable('fuzz_profile', 'fuzz_profile.c', dependencies: [fuzz_dep, topkp_profile_static_dep]),
    args: fuzz_args + ['-seed_inputs=' + profile_fixture],
    suite: 'fuzz',
  )
endif
