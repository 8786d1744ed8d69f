harness_sources += files('document.c', 'markdown.c', 'phrases.c')
