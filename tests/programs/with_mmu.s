! Turns on a LEON3's MMU, with only the first 16 MB of RAM mapped, and goes on to `_start`.
! Without it, QEMU lets an access to nothing pass.

MMU_REGISTERS = 0x19
RAM = 0x40000000

        .text
        .global with_mmu
with_mmu:
        set     contexts, %g1
        set     regions, %g2
        srl     %g2, 4, %g3
        or      %g3, 1, %g3             ! a page table descriptor
        st      %g3, [%g1]
        set     (RAM >> 4) | 0x8e, %g3  ! an entry that is cacheable, and allows every access
        st      %g3, [%g2 + 4 * (RAM >> 24)]
        srl     %g1, 4, %g1
        mov     0x100, %g2
        sta     %g1, [%g2] MMU_REGISTERS
        mov     1, %g1
        sta     %g1, [%g0] MMU_REGISTERS
        ba,a    _start

        .bss
        .align  1024
contexts:
        .skip   1024
regions:
        .skip   1024
