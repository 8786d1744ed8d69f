harness_sources += files('axis.c', 'crossover.c', 'statistics.c', 'winner.c')
harness_deps += topkp_profile_static_dep
