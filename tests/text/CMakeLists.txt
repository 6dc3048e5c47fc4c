tessera_test(text_formats)
