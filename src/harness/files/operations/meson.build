harness_sources += files('destination.c', 'listing.c', 'operate.c', 'parameters.c')
