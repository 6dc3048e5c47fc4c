/* The count of an object's owners, who may be on any thread. */
#pragma once

#include <stdbool.h>

/* Zeroed, it has one owner. */
typedef struct Counted {
    int other_owners;
} Counted;

static inline void counted_retain(Counted *counted) {
    __atomic_fetch_add(&counted->other_owners, 1, __ATOMIC_RELAXED);
}

/* True for the last owner, who then frees the object. */
static inline bool counted_release(Counted *counted) {
    return __atomic_fetch_sub(&counted->other_owners, 1, __ATOMIC_ACQ_REL) == 0;
}
