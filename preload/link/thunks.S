/* The entry points, which C cannot promise: each must reach its target by a true jump, so that
 * the return address stays the caller's.
 *
 * A thunk stores its number (hook * HOOK_SLOTS + slot) in the thread's hook_index and jumps to
 * the hook's body. On x86-64, that of a plain draw, dispatch or clear first tries fast_path_join()
 * itself, in a third of the instructions that the body needs for it.
 * dlsym and dlvsym ask a function where to jump, with their three arguments and their caller. */

#include "preload/link/thunks.h"

#if defined(__x86_64__)

/* `count` is the register with the number of vertices, or 0. A thunk has no room left for the store
 * of its number, so the eight of one hook share that. */
.macro thunk name, body, joins, count
	movq thread@gottpoff(%rip), %r11
	.if \joins
	movq %fs:THREAD_FAST_PATH(%r11), %rax
	imulq $(1 << THUNK_SITE_SHIFT), (%rsp), %r10
	xorq hook_slots + .Lindex * SLOT_SIZE + SLOT_SIGNATURE(%rip), %r10
	xorq FAST_PATH_EXPECTED(%rax), %r10
	testq %r10, FAST_PATH_MASK(%rax)
	jnz 1f
	subl $1, FAST_PATH_LEFT(%rax)
	js 1f
	.ifnc \count, 0
	movslq %\count, %r10
	addq %r10, FAST_PATH_VERTICES(%rax)
	.endif
	jmp *hook_slots + .Lindex * SLOT_SIZE + SLOT_REAL(%rip)
1:	movw $.Lindex, %r10w
	jmp .Lenter_\name
	.ifndef .Lenter_\name
	.subsection 1
.Lenter_\name:
	movzwl %r10w, %r10d
	movl %r10d, %fs:THREAD_HOOK_INDEX(%r11)
	jmp \body
	.subsection 0
	.endif
	.else
	movl $.Lindex, %fs:THREAD_HOOK_INDEX(%r11)
	jmp \body
	.endif
.endm

.macro route chooser
	movq (%rsp), %rcx
	subq $24, %rsp
	.cfi_adjust_cfa_offset 24
	movq %rdi, (%rsp)
	movq %rsi, 8(%rsp)
	movq %rdx, 16(%rsp)
	call \chooser
	movq (%rsp), %rdi
	movq 8(%rsp), %rsi
	movq 16(%rsp), %rdx
	addq $24, %rsp
	.cfi_adjust_cfa_offset -24
	jmp *%rax
.endm

#elif defined(__i386__)

.macro thunk name, body, joins, count
	call .Lown_address
	addl $_GLOBAL_OFFSET_TABLE_, %ecx
	movl thread@gotntpoff(%ecx), %ecx
	movl $.Lindex, %gs:THREAD_HOOK_INDEX(%ecx)
	jmp \body
.endm

	.text
.Lown_address:
	movl (%esp), %ecx
	ret

.macro route chooser
	subl $12, %esp
	pushl 12(%esp)
	.rept 3
	pushl 28(%esp)
	.endr
	.cfi_adjust_cfa_offset 28
	call \chooser
	addl $28, %esp
	.cfi_adjust_cfa_offset -28
	jmp *%eax
.endm

#elif defined(__aarch64__)

.macro thunk name, body, joins, count
	mrs x16, tpidr_el0
	adrp x17, :gottprel:thread
	ldr x17, [x17, #:gottprel_lo12:thread]
	mov w9, #.Lindex
	add x16, x16, x17
	str w9, [x16, #THREAD_HOOK_INDEX]
	b \body
.endm

.macro route chooser
	stp x29, x30, [sp, #-48]!
	.cfi_adjust_cfa_offset 48
	.cfi_rel_offset x29, 0
	.cfi_rel_offset x30, 8
	stp x0, x1, [sp, #16]
	str x2, [sp, #32]
	mov x3, x30
	bl \chooser
	mov x16, x0
	ldp x0, x1, [sp, #16]
	ldr x2, [sp, #32]
	ldp x29, x30, [sp], #48
	.cfi_adjust_cfa_offset -48
	.cfi_restore x29
	.cfi_restore x30
	br x16
.endm

#else
#error "glprof supports x86-64, i386 and arm64"
#endif

/* The symbols have no size: a program that copies a variable of the same name from one of its
 * libraries must not get our code as its value. */
.macro thunks name, body, joins, count
	.globl \name
	.type \name, %function
\name:
	.rept HOOK_SLOTS
	thunk \name, \body, \joins, \count
	.set .Lindex, .Lindex + 1
	.org hook_thunks + .Lindex * THUNK_SIZE
	.endr
.endm

	.text
	.set .Lindex, 0
	.balign THUNK_SIZE
	.globl hook_thunks
	.hidden hook_thunks
hook_thunks:
#include "hook_thunks.inc"

.macro routed name, chooser
	.globl \name
	.type \name, %function
\name:
	.cfi_startproc
	route \chooser
	.cfi_endproc
	.size \name, . - \name
.endm

	routed dlsym, dlsym_route
	routed own_dlvsym, dlvsym_route
	.hidden own_dlvsym
	.globl own_dlsym
	.hidden own_dlsym
	.set own_dlsym, dlsym

	.section .note.GNU-stack, "", %progbits
