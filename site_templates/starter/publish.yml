# What the site shows. Git keeps neither this file nor runs/, so back both up yourself.
exclude: []          # ids of runs to leave out
redact: []           # such as ["a name", {regex: '\d{3}-\d{4}'}]
quotes:
  pin: []            # such as [{run: first, seq: 120}]
  hide: []
featured: []         # ids of runs to show first on the front page
meaning: false       # search by meaning; the build says what to install for it
model_inputs: true   # what each model saw
downloads: true      # each run's bundle, CSV and Parquet
crawlers: true       # let search engines index the site
# author: The name to cite
# licence: CC BY 4.0
