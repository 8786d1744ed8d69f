harness_sources += files('fields.c', 'published.c', 'read.c', 'write.c')
