harness_sources += files('fields.c', 'published.c', 'read.c', 'times.c', 'write.c')
