#include "preload/cpu/handler.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include "util/clock.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* sigaction() refuses the signal, so this is the kernel's own struct. */
struct kernel_action {
	signal_handler *handler;
	unsigned long flags;
	void (*restorer)(void);
	uint32_t mask[2];
};

struct samples *_Atomic shared_samples;
static signal_handler *_Atomic glibc_handler;

static void copy_registers(struct snapshot *snapshot, const mcontext_t *machine) {
#if defined(__aarch64__)
	for (size_t i = 0; i < LENGTH(machine->regs); i++) {
		snapshot->registers[i] = machine->regs[i];
	}
	snapshot->registers[31] = snapshot->sp = machine->sp;
	snapshot->registers[32] = snapshot->pc = machine->pc;
	snapshot->register_count = MOST_REGISTERS;
#else
#if defined(__x86_64__)
	enum { SP = REG_RSP, PC = REG_RIP };
	static const uint8_t order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
	                                REG_RBP, SP,      REG_R8,  REG_R9,  REG_R10, REG_R11,
	                                REG_R12, REG_R13, REG_R14, REG_R15, PC};
#else
	enum { SP = REG_ESP, PC = REG_EIP };
	static const uint8_t order[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, SP,
	                                REG_EBP, REG_ESI, REG_EDI, PC};
#endif
	for (size_t i = 0; i < LENGTH(order); i++) {
		snapshot->registers[i] = (uintptr_t)machine->gregs[order[i]];
	}
	snapshot->sp = (uintptr_t)machine->gregs[SP];
	snapshot->pc = (uintptr_t)machine->gregs[PC];
	snapshot->register_count = LENGTH(order);
#endif
}

static void fill(struct sample_slot *slot, const siginfo_t *info, const ucontext_t *context) {
	struct snapshot *snapshot = &slot->snapshot;
	slot->at_ns = clock_now();
	slot->thread = (uint32_t)info->si_value.sival_int;
	slot->periods = 1 + (uint32_t)info->si_overrun;
	syscall(SYS_prctl, PR_GET_NAME, slot->thread_name);
	copy_registers(snapshot, &context->uc_mcontext);
	/* Unlike memcpy, this stops where the stack ends. */
	long copied = syscall(
	    SYS_process_vm_readv, slot->thread, &(struct iovec){snapshot->stack, STACK_COPY_SIZE}, 1UL,
	    &(struct iovec){(void *)(uintptr_t)snapshot->sp, STACK_COPY_SIZE}, 1UL, 0UL);
	snapshot->stack_size = (uint32_t)max64(copied, 0);
}

static void on_signal(int number, siginfo_t *info, void *context) {
	if (info->si_code != SI_TIMER) {
		glibc_handler(number, info, context);
		return;
	}
	struct samples *samples = shared_samples;
	for (uint32_t i = 0; i < samples->slot_count; i++) {
		if (samples->states[i] == SLOT_FREE &&
		    atomic_compare_exchange_strong(&samples->states[i], &(uint8_t){SLOT_FREE},
		                                   SLOT_FILLING)) {
			int saved_errno = errno;
			samples->slots[i].unloads = samples->unloads;
			fill(&samples->slots[i], info, context);
			samples->states[i] = SLOT_READY;
			errno = saved_errno;
			return;
		}
	}
	samples->missed++;
}

static bool read_action(int number, struct kernel_action *action) {
	return syscall(SYS_rt_sigaction, number, NULL, action, sizeof(action->mask)) == 0;
}

/* Go and Wine run code on stacks that have no room for a signal, and so take their own everyday
 * signals on another. In other programs that one is only for a crash, and may be too small, shared
 * between threads, or freed. */
static bool relies_on_signal_stacks(void) {
	struct kernel_action action;
	return (read_action(SIGURG, &action) && action.flags & SA_ONSTACK) ||
	       (read_action(SIGUSR1, &action) && action.flags & SA_ONSTACK);
}

bool handler_install(void) {
	struct kernel_action action;
	if (!read_action(SAMPLE_SIGNAL, &action) || !(action.flags & SA_SIGINFO)) {
		return false;
	}
	unsigned long stack = relies_on_signal_stacks() ? SA_ONSTACK : 0;
	if (action.handler != on_signal) {
		glibc_handler = action.handler;
	} else if ((action.flags & SA_ONSTACK) == stack) {
		return true;
	}
	action.handler = on_signal;
	action.flags = (action.flags & ~(unsigned long)SA_ONSTACK) | stack | SA_RESTART;
	/* A handler of the program that left ours by longjmp would leave our signal blocked. */
	action.mask[0] = action.mask[1] = UINT32_MAX;
	return syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, &action, NULL, sizeof(action.mask)) == 0;
}
