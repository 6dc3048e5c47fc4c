target_sources(tessera_clients PRIVATE
  bias.c choices.c moments.c outcome.c reference.c regress.c rendition.c report_html.c
  report_junit.c suite.c suite_values.c update.c views.c)
