//! The machine code that all regions share.
//!
//! A routine that a region calls keeps every guest register, and sets the zero flag if the
//! instruction needs the interpreter.

use dynasmrt::{DynasmApi, DynasmLabelApi, dynasm};
use sparcwalk_isa::{Arch, Reg};

use super::calls::jump_entry;
use super::float::FIRST_FLOAT_HOST;
use super::memory::{look_up, tlb_entry};
use super::probes::MARKED;
use super::registers::Value;
use super::{HOSTS, Subject, address_of_sp};
use crate::jit::Shape;
use crate::jit::context::{
    BIAS, Formula, GAP_HINTS, LINK, REGISTERS, WINDOW, field, home, home_in, offset,
};
use crate::jit::exit::{ARRIVED, FAULTED};
use crate::jit::helpers::{self, Helper};
use crate::jit::x86::Width::{self, W32, W64};
use crate::jit::x86::{Alu, Assembler, Cc, Mem, R15, RAX, RBP, RCX, RDX};
use crate::{memory::PAGE_SIZE, truth::plain::JUMPS};

/// How much of the host's stack holds return addresses.
const RETURN_STACK_BYTES: i32 = 32 << 10;

/// The first of the host's floats that hold the operands of the last FPop.
const LAST_OPERANDS: u8 = 14;

macro_rules! code {
    ($asm:expr; $($code:tt)*) => {
        dynasm!($asm.ops; .arch x64; $($code)*)
    };
}

/// The address of each routine.
#[derive(Clone, Copy, Default)]
pub(in crate::jit) struct Routines {
    /// Called from Rust with the context and the code to run. Gives the number of an exit.
    pub enter: usize,
    /// Exits by the number that has been pushed.
    pub exit: usize,
    /// Exits, with control at the address in `rax`.
    pub arrive: usize,
    /// Exits after a fault of the host's.
    pub fault: usize,
    /// Jumps to the guest's address in `rax`.
    pub dispatch: usize,
    /// Gives the code for that address in `rcx`, or else exits.
    pub find_code: usize,
    /// After a miss with the size in `edx`, these make `rax` + `rcx` the host's address.
    pub load_miss: usize,
    pub store_miss: usize,
    /// Whether a store to the address in `rax` leaves every spilled frame alone.
    pub check_store: usize,
    /// If not, runs [`helpers::follow_store`] with the value in `rcx` and the size in `edx`.
    pub follow_store: usize,
    /// Whether a jump to `rax` leaves the truth alone. If so, it notes the landing.
    pub check_jump: usize,
    pub spill: usize,
    pub fill: usize,
    /// Set the host's flags from the stored `icc` and `xcc`.
    pub load_codes: [usize; 2],
    /// Runs [`helpers::execute`] on the instruction whose number is in `rax`.
    pub execute: usize,
    /// Brings the context's FSR up to date.
    pub settle_fsr: usize,
    /// Ask each method of a probe the question in `edx`. The second row also keeps the floats.
    pub ask: [[usize; 3]; 2],
}

struct Builder {
    asm: Assembler,
    shape: Shape,
}

impl Routines {
    pub fn assemble(shape: Shape, base: usize) -> (Routines, Vec<u8>) {
        let mut builder = Builder { asm: Assembler::new(base), shape };
        let mut routines = builder.entry_and_exit();
        routines.load_miss = builder.miss(field!(tlb.load_tags), helpers::translate::<false>);
        routines.store_miss = builder.miss(field!(tlb.store_tags), helpers::translate::<true>);
        routines.check_store = builder.check_store();
        routines.follow_store = builder.follow_store();
        routines.check_jump = builder.check_jump();
        routines.spill = builder.spill();
        routines.fill = builder.fill();
        routines.load_codes = [W32, W64].map(|width| builder.load_codes(width));
        routines.execute = builder.with_own_floats(helpers::execute);
        routines.settle_fsr = builder.with_own_floats(helpers::settle_fsr);
        if shape.is_probed {
            routines.ask = [LAST_OPERANDS, FIRST_FLOAT_HOST]
                .map(|first| std::array::from_fn(|method| builder.ask(method, first)));
        }
        builder.constants();
        (routines, builder.asm.finish())
    }
}

impl Builder {
    fn start(&mut self) -> usize {
        self.asm.ops.align(32, 0xcc);
        self.asm.here()
    }

    fn entry_and_exit(&mut self) -> Routines {
        let saved = |number: u8| field!(host_registers).plus(8 * i32::from(number));
        let stack = saved(4).displacement;
        let enter = self.start();
        code!(self.asm
            ; push rbx; push rbp; push r12; push r13; push r14; push r15
            ; lea rbx, [rdi + BIAS]
            ; mov [rbx + stack], rsp
            ; lea rax, [rsp - RETURN_STACK_BYTES]
            ; mov [rbx + offset!(host_stack_limit)], rax
        );
        for host in [RBP, R15] {
            self.asm.mov(W64, host, saved(host.0));
        }
        self.asm.mov(W64, MARKED, field!(probing.marks.marked));
        self.take_mxcsr();
        // A guest's return with no call to match comes back here.
        code!(self.asm; call rsi; unmatched:; call ->dispatch; jmp <unmatched);

        let dispatch = self.start();
        code!(self.asm; ->dispatch:);
        let (entry, miss) = (jump_entry(&mut self.asm), self.asm.label());
        self.asm.alu(W64, Alu::Cmp, RAX, entry);
        code!(self.asm; jne =>miss);
        self.asm.jump_through(entry.plus(8));
        code!(self.asm; =>miss; call ->find_code; jmp rcx);

        let find_code = self.start();
        code!(self.asm; ->find_code:; push rax);
        self.call(helpers::find_code);
        code!(self.asm; mov rcx, rax; pop rax; jz ->arrive; ret);

        let fault = self.start();
        for host in [RAX, RCX] {
            self.asm.store(W64, saved(host.0), host);
        }
        code!(self.asm; push FAULTED; jmp >exit);

        let arrive = self.start();
        code!(self.asm; ->arrive:; mov [rbx + offset!(target)], rax; push ARRIVED; exit:);
        let exit = self.asm.here();
        for host in HOSTS.into_iter().chain([RBP, R15]) {
            self.asm.store(W64, saved(host.0), host);
        }
        self.asm.store(W64, field!(probing.marks.marked), MARKED);
        self.give_mxcsr();
        code!(self.asm
            ; pop rax
            ; mov rsp, [rbx + stack]
            ; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
            ; vzeroupper
            ; ret
        );
        Routines { enter, exit, arrive, fault, dispatch, find_code, ..Routines::default() }
    }

    fn take_mxcsr(&mut self) {
        code!(self.asm
            ; cmp BYTE [rbx + offset!(has_fpops)], 0
            ; je >done
            ; stmxcsr [rbx + offset!(host_mxcsr)]
            ; ldmxcsr [rbx + offset!(mxcsr)]
            ; done:
        );
    }

    fn give_mxcsr(&mut self) {
        code!(self.asm
            ; cmp BYTE [rbx + offset!(has_fpops)], 0
            ; je >done
            ; stmxcsr [rbx + offset!(mxcsr)]
            ; ldmxcsr [rbx + offset!(host_mxcsr)]
            ; vmovq QWORD [rbx + offset!(fpop_operands)], xmm14
            ; vmovq QWORD [rbx + offset!(fpop_operands) + 8], xmm15
            ; done:
        );
    }

    /// Calls a helper and tests its result. It must keep the host's floating-point flags.
    fn call(&mut self, helper: Helper) {
        self.keeping_registers(FIRST_FLOAT_HOST, |asm| {
            code!(asm; mov rdx, rcx; mov rax, QWORD helper as usize as i64; call rax);
        });
        code!(self.asm; test rax, rax);
    }

    fn ask(&mut self, method: usize, first_float: u8) -> usize {
        let (start, marked) = (self.start(), field!(probing.marks.marked));
        self.asm.store(W64, marked, MARKED);
        self.keeping_registers(first_float, |asm| {
            code!(asm; mov eax, edx; mov rdx, rcx; mov ecx, eax; mov r8, [rbp]; mov r9, r15);
            asm.call_through(field!(probing.methods).plus(8 * method as i32));
        });
        self.asm.mov(W64, MARKED, marked);
        code!(self.asm; test al, al; ret);
        start
    }

    /// `call` finds the context and `rax` as its first arguments, and the window at `[rbp]`.
    #[expect(clippy::useless_conversion, reason = "`dynasm!` converts a register's number")]
    fn keeping_registers(&mut self, first_float: u8, call: impl FnOnce(&mut Assembler)) {
        let floats = (first_float..16).zip((0..).step_by(8));
        code!(self.asm
            ; push rsi; push rdi; push r8; push r9; push r10; push r11; push rbp
            ; mov rbp, rsp
            ; sub rsp, 128
            ; and rsp, -16
        );
        for (xmm, offset) in floats.clone() {
            code!(self.asm; vmovq QWORD [rsp + offset], Rx(xmm));
        }
        code!(self.asm
            ; vzeroupper
            ; lea rdi, [rbx - BIAS]
            ; mov rsi, rax
        );
        call(&mut self.asm);
        for (xmm, offset) in floats {
            code!(self.asm; vmovq Rx(xmm), QWORD [rsp + offset]);
        }
        code!(self.asm
            ; mov rsp, rbp
            ; pop rbp; pop r11; pop r10; pop r9; pop r8; pop rdi; pop rsi
        );
    }

    fn miss(&mut self, table: Mem, helper: Helper) -> usize {
        let start = self.start();
        // The failed lookup took the entry's page from the address.
        self.asm.alu(W64, Alu::Add, RAX, tlb_entry(table));
        code!(self.asm; mov ecx, edx);
        self.call(helper);
        code!(self.asm; mov ecx, 0; ret);
        start
    }

    /// Calls a helper with the current window, and with the flags of the FPops in the context.
    fn with_own_floats(&mut self, helper: Helper) -> usize {
        let start = self.start();
        self.give_mxcsr();
        code!(self.asm; mov rcx, rbp);
        self.call(helper);
        self.take_mxcsr();
        code!(self.asm; test rax, rax; ret);
        start
    }

    fn check_store(&mut self) -> usize {
        let (start, shape) = (self.start(), self.shape);
        let size = shape.abi().save_area_size() as i32;
        code!(self.asm; mov rdx, [rbx + offset!(windows.first)]);
        address_of_sp(&mut self.asm, shape, RCX, Mem::at(RDX, LINK).into());
        code!(self.asm
            ; add rcx, size
            ; cmp rax, rcx
            ; jae >safe
            ; mov ecx, eax
            ; shr ecx, 7
            ; and ecx, GAP_HINTS as i32 - 1
            ; mov edx, [rbx + rcx * 4 + offset!(gap_hints)]
            ; add rdx, [rbx + offset!(windows.start)]
            ; cmp rdx, [rbx + offset!(windows.oldest)]
            ; jae >search
            ; cmp rdx, [rbx + offset!(windows.first)]
            ; jbe >search
        );
        address_of_sp(&mut self.asm, shape, RCX, Mem::at(RDX, LINK).into());
        code!(self.asm; add rcx, size; cmp rax, rcx; jb >search);
        address_of_sp(&mut self.asm, shape, RCX, Mem::at(RDX, LINK - WINDOW).into());
        code!(self.asm; cmp rax, rcx; jae >search; safe:; test rsp, rsp; ret; search:; push rax);
        self.call(helpers::find_gap);
        code!(self.asm; pop rax; ret);
        start
    }

    fn follow_store(&mut self) -> usize {
        let start = self.start();
        for host in [RDX, RBP] {
            self.asm.store(W64, field!(host_registers).plus(8 * i32::from(host.0)), host);
        }
        code!(self.asm; push rax);
        self.call(helpers::follow_store);
        code!(self.asm; pop rax; ret);
        start
    }

    /// The oldest frame may jump anywhere.
    fn check_jump(&mut self) -> usize {
        let (start, plain) = (self.start(), self.asm.label());
        self.asm.mov(W64, RCX, field!(frames.top));
        let subject = Subject::new(self.shape, |reg| Value::Memory(home(reg)));
        for (index, guards) in JUMPS.iter().enumerate() {
            let next = self.asm.label();
            subject.require(&mut self.asm, guards, next);
            if index == 0 {
                self.asm.mov_immediate(Width::W8, field!(frames.jumps_are_plain), 1);
            }
            self.asm.jump(plain);
            self.asm.define(next);
        }
        self.asm.alu(W64, Alu::Cmp, RCX, field!(frames.lone_top));
        self.asm.jump_if(Cc::EQUAL, plain);
        code!(self.asm; xor edx, edx; ret);
        self.asm.define(plain);
        self.asm.mov_immediate(Width::W8, field!(frames.has_popped), 0);
        code!(self.asm; test rsp, rsp; ret);
        start
    }

    /// Makes `rax` the host's address of the save area of the window in `rdx`. If that is not
    /// simple, it goes to `slow` with the guest's address and the window as a helper takes them.
    fn find_save_area(&mut self, table: Mem) {
        let (shape, last) = (self.shape, (PAGE_SIZE - self.shape.abi().save_area_size()) as i32);
        address_of_sp(&mut self.asm, shape, RAX, home_in(RDX, Reg::SP).into());
        code!(self.asm; test al, if shape.arch == Arch::V8Plus { 3 } else { 7 }; jnz >refuse);
        look_up(&mut self.asm, table);
        code!(self.asm; cmp rax, last; ja >slow);
        self.asm.alu(W64, Alu::Add, RAX, tlb_entry(field!(tlb.host_pages)));
    }

    /// Ends a spill or a fill that has left the new oldest window in `rdx`.
    fn end_move(&mut self, table: Mem, helper: Helper, step: i32, counter: i32) {
        code!(self.asm
            ; mov [rbx + offset!(windows.oldest)], rdx
            ; add QWORD [rbx + offset!(windows.newest)], step
        );
        if self.shape.keeps_truth {
            address_of_sp(&mut self.asm, self.shape, RAX, Mem::at(RDX, LINK - WINDOW).into());
            code!(self.asm; mov [rbx + offset!(frames.store_floor)], rax);
        }
        code!(self.asm; inc QWORD [rbx + counter]; ret; slow:);
        self.asm.alu(W64, Alu::Add, RAX, tlb_entry(table));
        code!(self.asm; mov rcx, rdx; push rdx);
        self.call(helper);
        code!(self.asm; pop rdx; jnz <moved; refuse:; xor eax, eax; ret);
    }

    fn spill(&mut self) -> usize {
        let start = self.start();
        code!(self.asm
            ; mov rdx, [rbx + offset!(windows.oldest)]
            ; cmp rdx, [rbx + offset!(windows.spill_limit)]
            ; jae >refuse
        );
        self.find_save_area(field!(tlb.store_tags));
        for at in (0..128).step_by(32) {
            code!(self.asm; vmovdqu ymm0, [rdx + REGISTERS + at]);
            if self.shape.arch.is_64_bit() {
                code!(self.asm; vpshufb ymm0, ymm0, [->swap_doubles]; vmovdqu [rax + at], ymm0);
            } else {
                code!(self.asm
                    ; vpshufb ymm0, ymm0, [->swap_low_words]
                    ; vpermq ymm0, ymm0, 0b1000
                    ; vmovdqu [rax + at / 2], xmm0
                );
            }
        }
        // The same physical window is now the newest, and still holds what it did.
        let round = i32::from(self.shape.windows) * WINDOW;
        code!(self.asm; moved:);
        for at in (REGISTERS..REGISTERS + 128).step_by(32) {
            code!(self.asm; vmovdqu ymm0, [rdx + at]; vmovdqu [rdx + round + at], ymm0);
        }
        code!(self.asm; add rdx, WINDOW);
        let helper = helpers::move_window::<true>;
        self.end_move(field!(tlb.store_tags), helper, WINDOW, offset!(windows.spills));
        start
    }

    fn fill(&mut self) -> usize {
        let start = self.start();
        code!(self.asm
            ; cmp rbp, [rbx + offset!(windows.fill_limit)]
            ; jbe >refuse
            ; lea rdx, [rbp - WINDOW]
        );
        self.find_save_area(field!(tlb.load_tags));
        for at in (0..128).step_by(32) {
            if self.shape.arch.is_64_bit() {
                code!(self.asm; vmovdqu ymm0, [rax + at]; vpshufb ymm0, ymm0, [->swap_doubles]);
            } else {
                code!(self.asm
                    ; vmovdqu xmm0, [rax + at / 2]
                    ; vpshufb xmm0, xmm0, [->swap_words]
                    ; vpmovzxdq ymm0, xmm0
                );
            }
            code!(self.asm; vmovdqu [rdx + REGISTERS + at], ymm0);
        }
        code!(self.asm; moved:);
        let helper = helpers::move_window::<false>;
        self.end_move(field!(tlb.load_tags), helper, -WINDOW, offset!(windows.fills));
        start
    }

    /// Stored codes are never [`Formula::And`]. Of the guest's registers it keeps all; of the
    /// others, `rdx`.
    fn load_codes(&mut self, width: Width) -> usize {
        let start = self.start();
        let second = field!(codes.terms).plus(8);
        code!(self.asm
            ; movzx ecx, BYTE [rbx + offset!(codes.formula)]
            ; mov rax, [rbx + offset!(codes.terms)]
            ; cmp ecx, Formula::Literal as i32
            ; je >literal
            // The low bit is the carry, and what is left says whether to add.
            ; shr ecx, 1
            ; jnz >add
        );
        self.asm.alu(width, Alu::Sbb, RAX, second);
        code!(self.asm; ret; add:);
        self.asm.alu(width, Alu::Adc, RAX, second);
        code!(self.asm
            ; ret
            ; literal:
            ; shr eax, if width == W64 { 4 } else { 0 }
            ; and eax, 15
            ; lea rcx, [->host_flags]
            ; movzx eax, WORD [rcx + rax * 2]
            ; add al, 0x7f
            ; sahf
            ; ret
        );
        start
    }

    fn constants(&mut self) {
        self.start();
        code!(self.asm; ->swap_doubles:);
        self.asm.ops.extend((0..32u8).map(|byte| (byte % 16) ^ 7));
        code!(self.asm; ->swap_words:);
        self.asm.ops.extend((0..32u8).map(|byte| (byte % 16) ^ 3));
        code!(self.asm; ->swap_low_words:);
        self.asm.ops.extend([3, 2, 1, 0, 11, 10, 9, 8u8].repeat(4));
        // For each N, Z, V, C: the overflow, then the rest as `sahf` takes them.
        code!(self.asm; ->host_flags:);
        self.asm
            .ops
            .extend((0..16u8).flat_map(|nzvc| [nzvc >> 1 & 1, (nzvc & 12) << 4 | nzvc & 1]));
    }
}
