foreach model : ['smollm2', 'gpt2', 'mbert']
  foreach half : ['tuning', 'validation']
    install_data(
      f'@model@.@half@.npy',
      f'@model@.@half@.json',
      install_dir: get_option('datadir') / 'topkp' / 'datasets',
    )
  endforeach
endforeach
