/* Turns SIGINT, SIGTERM, SIGHUP, SIGUSR1 and SIGXCPU into a request to finish early. */
#pragma once

/* From now on these signals are only noted, except that a later SIGINT ends the process. */
void stop_signal_catch(void);

/* The number of the first signal that came, or 0. */
int stop_signal_received(void);
