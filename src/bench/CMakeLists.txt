target_sources(tessera_clients PRIVATE
  baseline.c bench.c budget.c charts.c diagnosis.c figures.c label.c report_data.c report_html.c
  report_table.c run.c sweep.c timing.c workload.c)
