harness_sources += files('cell.c', 'generate.c', 'label.c', 'number_list.c', 'workload.c')
