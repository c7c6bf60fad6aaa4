//! Unicorn, while it is stopped.

use std::{cell::Cell, iter, rc::Rc};

use sparcwalk_isa::{Addr, FloatReg, Reg};
use sparcwalk_simulator::{Access, Cpu, Hardware, PAGE_SIZE};
use sparcwalk_walker::WindowId;
use unicorn_engine::{Arch, Mode, Prot, TlbEntry, TlbType, uc_error};

use super::{
    Failure, Mismatch,
    mirror::Mirror,
    registers::{self, Engine},
    stubs,
};

const PSR_SUPERVISOR_WITH_FPU: u32 = 0x1080;
/// `rd`, `tem`, `fcc0` and `aexc` but for underflow, which Unicorn judges after rounding.
const FSR_COMPARED: u64 = 0xcf80_0f60;
const ILLEGAL_INSTRUCTION: u32 = 0x02;

/// Why Unicorn stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// A hook asked it to.
    Asked,
    /// Its pc is now the npc of the instruction that trapped.
    Trap(u32),
    /// The pc is at an illegal instruction.
    Illegal,
    /// Nothing is mapped at the pc.
    NoCode,
}

impl Exit {
    pub fn trap_number(self) -> u32 {
        match self {
            Exit::Trap(number) => number,
            Exit::Illegal => ILLEGAL_INSTRUCTION,
            Exit::Asked | Exit::NoCode => 0,
        }
    }
}

pub(super) struct Follower<'a> {
    pub engine: Engine<'a>,
    pub mirror: Mirror,
    /// The stubs that have been written, one after another.
    stubs: Vec<Vec<u32>>,
    trap: Rc<Cell<Option<u32>>>,
}

impl<'a> Follower<'a> {
    pub fn new(hardware: &Hardware) -> Result<Follower<'a>, Failure> {
        let arch = hardware.cpu.arch;
        let width = if arch.has_v9_cpu() { Mode::SPARC64 } else { Mode::SPARC32 };
        let mut engine = Engine::new(Arch::SPARC, width | Mode::BIG_ENDIAN)?;
        engine.ctl_set_tlb_type(TlbType::VIRTUAL)?;
        // This is the address mask of a V8+ program.
        engine.add_tlb_hook(1, 0, move |_, address, _| {
            Some(TlbEntry { paddr: arch.truncate(address), perms: Prot::ALL })
        })?;
        let trap = Rc::new(Cell::new(None));
        let raised = trap.clone();
        engine.add_intr_hook(move |engine, number| {
            raised.set(engine.emu_stop().ok().map(|()| number));
        })?;
        let mirror = Mirror::new(&mut engine, &hardware.memory)?;
        Ok(Follower { engine, mirror, stubs: Vec::new(), trap })
    }

    fn scratch(&self) -> u64 {
        self.mirror.private.start + PAGE_SIZE
    }

    fn start(&mut self, pc: u64) -> Result<Exit, Failure> {
        // Unicorn wants an address to end at, and never reaches this one.
        match self.engine.emu_start(pc, self.scratch() + PAGE_SIZE / 2, 0, 0) {
            Ok(()) => Ok(self.trap.take().map_or(Exit::Asked, Exit::Trap)),
            Err(uc_error::INSN_INVALID) => Ok(Exit::Illegal),
            Err(uc_error::FETCH_UNMAPPED) => Ok(Exit::NoCode),
            Err(error) => Err(error.into()),
        }
    }

    fn run_stub(&mut self, words: Vec<u32>) -> Result<Exit, Failure> {
        let earlier = self.stubs.iter().take_while(|stub| **stub != words);
        let address = self.mirror.private.start + 4 * earlier.flatten().count() as u64;
        if !self.stubs.contains(&words) {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
            self.engine.mem_write(address, &bytes)?;
            self.stubs.push(words);
        }
        self.start(address)
    }

    /// Runs from `pc`. To reach a delay slot it borrows `%g1` and `%g2`, and leaves their values
    /// in `borrowed` for the block hook to put back.
    pub fn resume(
        &mut self,
        (pc, npc): (Addr, Addr),
        borrowed: &Cell<Option<[u64; 2]>>,
    ) -> Result<Exit, Failure> {
        if npc == pc.plus(4) {
            return self.start(pc.0);
        }
        let carriers = [Reg::new(1), Reg::new(2)];
        let [first, second] = carriers.map(|reg| registers::get(&self.engine, reg));
        borrowed.set(Some([first?, second?]));
        registers::set(&mut self.engine, carriers[0], pc.0)?;
        registers::set(&mut self.engine, carriers[1], npc.0)?;
        self.run_stub(stubs::enter_delay_slot())
    }

    /// Compares what only a stub can read. The visible registers must be equal already.
    pub fn compare_state(&mut self, cpu: &Cpu) -> Result<(), Failure> {
        let state = stubs::state_registers(cpu, cpu.supervisor.active);
        let floats = !cpu.arch.has_v9_cpu() && cpu.supervisor.fpu_enabled;
        let scratch = self.scratch();
        registers::set(&mut self.engine, Reg::new(1), scratch)?;
        let trap = self.run_stub(stubs::read(&state, floats))?.trap_number();
        if trap & 0x7f != stubs::STOP & 0x7f {
            return Err(Mismatch::of_trap(0, trap).into());
        }
        for (carrier, register) in (stubs::FIRST_CARRIER..).zip(&state) {
            let theirs = registers::get(&self.engine, Reg::new(carrier))? as u32;
            Mismatch::of_register(register.name, register.value.into(), theirs.into())?;
        }
        if floats {
            let bytes = self.engine.mem_read_as_vec(scratch, stubs::FSR_OFFSET as usize + 4)?;
            let mut words = bytes.as_chunks().0.iter().map(|it| u64::from(u32::from_be_bytes(*it)));
            for (reg, theirs) in (0..32).map(FloatReg::new).zip(&mut words) {
                Mismatch::of_register(reg, cpu.fpu.word(reg).into(), theirs)?;
            }
            let theirs = words.next().unwrap_or_default();
            Mismatch::of_register("%fsr", cpu.fpu.fsr() & FSR_COMPARED, theirs & FSR_COMPARED)?;
        }
        registers::copy_visible(&mut self.engine, cpu)
    }

    pub fn compare_windows(&mut self, cpu: &Cpu) -> Result<(), Failure> {
        registers::for_each_window(&mut self.engine, cpu, |engine, window, reg| {
            let (ours, theirs) = (cpu.registers.get_in(window, reg), registers::get(engine, reg)?);
            Ok(Mismatch::of_register(format_args!("{reg} of {window}"), ours, theirs)?)
        })
    }

    /// Gives Unicorn every register of ours that it has.
    pub fn copy_all(&mut self, cpu: &Cpu) -> Result<(), Failure> {
        self.copy_state(cpu)?;
        registers::for_each_window(&mut self.engine, cpu, |engine, window, reg| {
            registers::set(engine, reg, cpu.registers.get_in(window, reg))
        })?;
        registers::copy_visible(&mut self.engine, cpu)
    }

    /// Overwrites the globals, and leaves the windows alone.
    fn copy_state(&mut self, cpu: &Cpu) -> Result<(), Failure> {
        let (is_v8, scratch) = (!cpu.arch.has_v9_cpu(), self.scratch());
        let (state, window) = (stubs::state_registers(cpu, true), registers::current_window(cpu));
        if is_v8 {
            registers::set_psr(&mut self.engine, PSR_SUPERVISOR_WITH_FPU, window)?;
            let words = (0..32).map(|number| cpu.fpu.word(FloatReg::new(number)));
            let words = words.chain(iter::once(cpu.fpu.fsr() as u32));
            self.engine
                .mem_write(scratch, &words.flat_map(u32::to_be_bytes).collect::<Vec<_>>())?;
        }
        registers::set(&mut self.engine, Reg::new(1), scratch)?;
        for (carrier, register) in (stubs::FIRST_CARRIER..).zip(&state) {
            registers::set(&mut self.engine, Reg::new(carrier), register.value.into())?;
        }
        self.run_stub(stubs::write(&state, is_v8))?;
        if is_v8 { registers::set_psr(&mut self.engine, cpu.psr(), window) } else { Ok(()) }
    }

    /// Spills or fills one of Unicorn's own eight windows, as a V8 kernel does. `cpu` is ours after
    /// the same trap, and gives the new WIM.
    pub fn move_window(&mut self, access: Access, cpu: &Cpu) -> Result<(), Failure> {
        let (engine, current) = (&mut self.engine, cpu.registers.current());
        // The oldest window is the one past the invalid one; a fill is of the invalid one.
        let distance = if access == Access::Store { 6 } else { 1 };
        registers::set_psr(engine, cpu.psr(), WindowId((current.0 + distance) % 8))?;
        let sp = registers::get(engine, Reg::SP)?;
        for (slot, reg) in (sp..).step_by(4).zip(Reg::windowed()) {
            let mut bytes = (registers::get(engine, reg)? as u32).to_be_bytes();
            if access == Access::Store {
                engine.mem_write(slot, &bytes)?;
            } else {
                engine.mem_read(slot, &mut bytes)?;
                registers::set(engine, reg, u32::from_be_bytes(bytes).into())?;
            }
        }
        self.copy_state(cpu)?;
        registers::copy_visible(&mut self.engine, cpu)
    }
}
