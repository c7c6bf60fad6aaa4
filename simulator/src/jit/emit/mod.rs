//! Turns a region into machine code, in one pass.

mod calls;
mod codes;
mod eviction;
mod float;
mod flow;
mod guards;
mod integer;
mod memory;
mod probes;
mod registers;
mod routines;
mod windows;

use dynasmrt::DynasmApi;
use flow::Edge;
use guards::Subject;
use registers::{Place, State};
use sparcwalk_isa::{Addr, Instruction, Op, Reg};

use super::context::{NO_FPOP, field};
use super::exit::{Exit, Resume, Unsaved};
use super::operands::{RegSet, is_pure, members};
use super::region::{End, Region};
use super::x86::{Alu, Assembler, Cc, Gpr, Label, Mem, RAX, Rm, Width};
use super::{Shape, graph::Graph, tables::Tables};
use crate::access::may_write;

pub(super) use registers::HOSTS;
pub(super) use routines::Routines;

/// Computes the address that a value of `%sp` stands for.
fn address_of_sp(asm: &mut Assembler, shape: Shape, to: Gpr, sp: Rm) {
    let bias = shape.abi().bias() as i32;
    match sp {
        Rm::Register(host) if bias != 0 => asm.lea(Width::W64, to, Mem::at(Gpr(host), bias)),
        _ => {
            asm.mov(shape.pointer_width(), to, sp);
            if bias != 0 {
                asm.alu_immediate(Width::W64, Alu::Add, to, bias);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Output {
    pub code: Vec<u8>,
    /// The places at which it can be entered, each with its code.
    pub entries: Vec<(Addr, usize)>,
    /// The places that it is the first to jump to.
    pub linked: Vec<Addr>,
    pub has_fpops: bool,
}

/// Code that seldom runs, which goes after the rest.
type Cold<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

struct Emitter<'a> {
    asm: Assembler,
    shape: Shape,
    /// The width of a guest register.
    word: Width,
    routines: &'a Routines,
    tables: &'a mut Tables,
    region: &'a Region,
    graph: &'a Graph,
    output: Output,
    /// What holds at this point of the code.
    state: State,
    /// Where the interpreter would go on if the code exited here.
    resume: Resume,
    /// The address of the instruction at hand.
    pc: Addr,
    /// For each block, its label and, once some edge has decided it, its state on entry.
    starts: Vec<(Label, Option<State>)>,
    /// The block that is emitted next, and whether the code so far runs on into it.
    next_block: Option<usize>,
    falls_through: bool,
    /// Conditional jumps whose far end has yet to be emitted.
    edges: Vec<Edge>,
    cold: Vec<Cold<'a>>,
    exits: Vec<(Label, usize)>,
    block_end: End,
    /// The block's instructions after the one at hand.
    rest: &'a [Instruction],
    /// The block, and the place in it of the instruction at hand.
    position: (usize, usize),
    /// Whether that instruction is one of `rest`'s block, and can never exit.
    is_pure: bool,
    /// Whether it is a `save` or a `restore`, and is writing its result.
    changes_window: bool,
    /// The guest registers that the loop around it keeps at hand.
    pinned: RegSet,
    loop_head: Option<usize>,
    /// Counts instructions, and says when each host register was last used.
    clock: u32,
    last_used: [u32; 32],
    /// The change of window at hand, if a probe has yet to be asked about it.
    window_site: Option<crate::Site>,
    /// Whether it has been asked about this instruction as part of a thunk.
    is_in_thunk: bool,
}

pub(super) fn region(
    region: &Region,
    shape: Shape,
    routines: &Routines,
    tables: &mut Tables,
    base: usize,
) -> Output {
    let (graph, start) =
        (Graph::new(region, shape.arch, shape.hosts().len()), region.blocks[0].start);
    let mut asm = Assembler::new(base);
    let starts = region.blocks.iter().map(|_| (asm.label(), None)).collect();
    let mut emitter = Emitter {
        asm,
        shape,
        word: if shape.arch.has_v9_cpu() { Width::W64 } else { Width::W32 },
        routines,
        tables,
        region,
        graph: &graph,
        output: Output::default(),
        state: State::EMPTY,
        resume: Resume::At(start),
        pc: start,
        starts,
        next_block: Some(0),
        falls_through: false,
        edges: Vec::new(),
        cold: Vec::new(),
        exits: Vec::new(),
        block_end: End::Fall,
        rest: &[],
        position: (0, 0),
        is_pure: false,
        changes_window: false,
        pinned: 0,
        loop_head: None,
        clock: 1,
        last_used: [0; 32],
        window_site: None,
        is_in_thunk: false,
    };
    emitter.blocks();
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn finish(mut self) -> Output {
        while let Some(cold) = self.cold.pop() {
            cold(&mut self);
        }
        for (label, number) in self.exits {
            self.asm.define(label);
            dynasmrt::dynasm!(self.asm.ops; .arch x64; push number as i32);
            self.asm.jump_to(self.routines.exit);
        }
        Output { code: self.asm.finish(), ..self.output }
    }

    /// A label that exits with the state as it is now, so every jump to it must come before the
    /// state changes.
    fn exit(&mut self) -> Label {
        let number = self.record_exit();
        self.label_for(number)
    }

    fn label_for(&mut self, exit: usize) -> Label {
        let label = self.asm.label();
        self.exits.push((label, exit));
        label
    }

    fn record_exit(&mut self) -> usize {
        let (state, first) = (&self.state, self.tables.unsaved.len() as u32);
        self.tables.unsaved.extend(members(state.dirty).map(|reg| match state.place(reg) {
            Place::Host(host) => Unsaved::Host(reg, host),
            Place::Constant(value) => Unsaved::Constant(reg, [(value >> 32) as u32, value as u32]),
            Place::Home => unreachable!("a register at home is up to date"),
        }));
        let late_uses = &mut self.tables.late_uses;
        if self.shape.is_probed && late_uses.last() != Some(&state.late_use) {
            late_uses.push(state.late_use);
        }
        self.tables.exits.push(Exit {
            late_use: (late_uses.len() as u32).wrapping_sub(1),
            resume: self.resume,
            credit: state.credit,
            unsaved: first..self.tables.unsaved.len() as u32,
            codes: state.codes,
            last_fpop: state.floats.last_fpop,
            has_popped: state.has_popped,
            access: None,
        });
        self.tables.exits.len() - 1
    }

    fn exit_if(&mut self, condition: Cc) {
        let exit = self.exit();
        self.asm.jump_if(condition, exit);
    }

    /// Puts code out of line. Gives its label, and the one that it goes back to.
    fn aside(&mut self, code: impl FnOnce(&mut Emitter<'a>) + 'a) -> (Label, Label) {
        let (away, back) = (self.asm.label(), self.asm.label());
        self.cold.push(Box::new(move |emitter| {
            emitter.asm.define(away);
            code(emitter);
            emitter.asm.jump(back);
        }));
        (away, back)
    }

    /// If `condition` holds, runs code out of line and comes back to the label that it gives.
    fn detour(&mut self, condition: Cc, code: impl FnOnce(&mut Emitter<'a>) + 'a) -> Label {
        let (away, back) = self.aside(code);
        self.asm.jump_if(condition, away);
        back
    }

    /// The same, and comes back to here.
    fn detour_here(&mut self, condition: Cc, code: impl FnOnce(&mut Emitter<'a>) + 'a) {
        let back = self.detour(condition, code);
        self.asm.define(back);
    }

    /// If `condition` holds, calls a routine that may ask for `exit`.
    fn call_if(&mut self, condition: Cc, routine: usize, exit: Label) {
        self.detour_here(condition, move |emitter| {
            emitter.asm.call(routine);
            emitter.asm.jump_if(Cc::EQUAL, exit);
        });
    }

    /// Emits an instruction that is no transfer, and counts it.
    fn instruction(&mut self, insn: Instruction, pc: Addr, resume: Resume) {
        (self.pc, self.resume) = (pc, resume);
        self.clock += 1;
        if self.shape.watches_sp && may_write(insn, Reg::SP) {
            self.watch_sp(insn);
        }
        let plan = self.probe(insn);
        match insn.op() {
            Op::Save => self.save(insn),
            Op::Restore => self.restore(Some(insn)),
            Op::Stbar | Op::Membar | Op::Flush => {}
            Op::Prefetch | Op::Prefetcha if !(5..16).contains(&insn.rd().number()) => {}
            Op::Ticc | Op::Tcc if insn.branches_never() => {}
            Op::Ticc | Op::Tcc => {
                let holds = self.condition(insn);
                self.exit_if(holds);
            }
            _ if self.integer(insn) || self.access(insn) || self.float(insn) => {}
            _ => self.execute_in_place(insn),
        }
        self.note_uses(plan);
        self.state.credit -= 1;
    }

    /// Its place among the instructions that compiled code refers to.
    fn number(&mut self, insn: Instruction) -> u32 {
        self.tables.instructions.push(insn);
        self.tables.instructions.len() as u32 - 1
    }

    fn execute_in_place(&mut self, insn: Instruction) {
        self.store_everything();
        let State { credit, has_popped, late_use, .. } = self.state;
        self.state = State { credit, has_popped, late_use, ..State::EMPTY };
        self.forget_jumps();
        let number = self.number(insn);
        self.asm.mov_constant(RAX, number.into());
        self.asm.call(self.routines.execute);
        self.exit_if(Cc::EQUAL);
    }

    /// Brings the context and the windows up to date. It uses `rcx` and `rdx`.
    fn store_everything(&mut self) {
        self.store_codes();
        self.store_last_fpop();
        self.write_back(RegSet::MAX);
    }

    fn store_last_fpop(&mut self) {
        let last = std::mem::replace(&mut self.state.floats.last_fpop, NO_FPOP);
        if last != NO_FPOP {
            self.asm.mov_immediate(Width::W32, field!(last_fpop), last as i32);
        }
    }
}
