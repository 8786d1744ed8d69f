harness_sources += files(
  'deployment.c',
  'duel.c',
  'pairing.c',
  'profile_file.c',
  'race.c',
  'self_check.c',
  'tuner.c',
  'values.c',
)
harness_deps += topkp_profile_static_dep
