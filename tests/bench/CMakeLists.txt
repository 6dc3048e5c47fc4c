tessera_test(findings)
tessera_test(timing)
