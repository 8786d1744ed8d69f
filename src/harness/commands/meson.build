# NAME.c defines NAME_command. `topkp --help` lists them in this order.
commands = [
  'sweep',
  'reproduce',
  'peers',
  'crossover',
  'tune',
  'report',
  'compare',
  'check',
  'list',
  'top_k',
  'apply',
  'sample',
]

# What commands share.
sources = files(
  'command.c',
  'faults.c',
  'operation_options.c',
)


each_command = []
foreach command : commands
  sources += files(command + '.c')
  each_command += f'EACH(@command@)'
endforeach
configure_file(output: 'command_list.h', configuration: {'COMMANDS(EACH)': ' '.join(each_command)})
