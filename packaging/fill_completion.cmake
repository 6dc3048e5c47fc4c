# Run with -P. Writes OUTPUT from TEMPLATE, with what the program LISTER prints.
execute_process(COMMAND ${LISTER} OUTPUT_VARIABLE OPTIONS OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
