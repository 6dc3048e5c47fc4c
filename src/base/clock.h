#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Monotonic wall time, from an arbitrary start. */
double clock_seconds(void);

#ifdef __cplusplus
}
#endif
