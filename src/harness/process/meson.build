harness_sources += files('child.c', 'worker.c')
