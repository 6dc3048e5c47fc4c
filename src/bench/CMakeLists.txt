target_sources(tessera_clients PRIVATE
  baseline.c bench.c budget.c charts.c diagnosis.c figures.c label.c report_data.c report_html.c
  report_table.c sweep.c timing.c)
