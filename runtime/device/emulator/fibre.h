/* Stacks that take turns on one thread. */
#ifndef KERF_EMULATOR_FIBRE_H
#define KERF_EMULATOR_FIBRE_H

/* A suspended fibre: its stack pointer. */
typedef void *kerf_fibre;

/* A fibre that will call entry, which must not return. stack_end is a multiple of 16. */
kerf_fibre kerf_fibre_create(void *stack_end, void (*entry)(void));

/* Suspends the caller into *from, and resumes `to`. */
void kerf_fibre_switch(kerf_fibre *from, kerf_fibre to);

#endif
