harness_sources += files('axis.c', 'crossover.c', 'leaders.c', 'naming.c', 'rules.c', 'statistics.c', 'winner.c')
harness_deps += topkp_profile_static_dep
