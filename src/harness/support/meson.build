harness_sources += files('failure.c')
