/* Fibres for the x86-64 System V ABI. swapcontext would make a system call at every switch. */
#include "fibre.h"

#include <stdint.h>

/* What kerf_fibre_switch leaves on a stack, from the lowest address. */
typedef struct {
  uint64_t saved_registers[6];
  void (*resume)(void);
  void *caller; /* of a new fibre: none, which ends a debugger's backtrace */
} frame;

kerf_fibre kerf_fibre_create(void *stack_end, void (*entry)(void)) {
  frame *first = (frame *)stack_end - 1;
  *first = (frame){.resume = entry};
  return first;
}

/* It ends in a jump because a return would be mispredicted every time, whereas all the lanes of a
 * wave resume at one address. */
__asm__(".pushsection .text\n"
        ".globl kerf_fibre_switch\n"
        ".type kerf_fibre_switch, @function\n"
        "kerf_fibre_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  pop %rax\n"
        "  jmp *%rax\n"
        ".size kerf_fibre_switch, . - kerf_fibre_switch\n"
        ".popsection\n");
