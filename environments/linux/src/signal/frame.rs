//! Writes a thread's state into a signal frame, and reads it back.

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_simulator::{Access, AccessFault, Cpu, Memory, WindowCount};

use super::{Info, layout::Layout};
use crate::{
    SYSTEM_CALL_32,
    call::pack,
    status::{self, PSR_V8PLUS},
};

/// It is always set in a frame.
const PSR_FPU_ENABLED: u64 = 0x1000;
/// Stands in place of the upper half of `%g0`, to vouch for the other upper halves.
const UPPER_HALVES_MAGIC: u64 = 0x130_e269;
const PT_REGS_MAGIC: u64 = 0x57ac_6c00;
const SIGRETURN: u64 = 216;
pub(super) const RT_SIGRETURN: u64 = 101;

/// A window that could not be spilled.
pub(super) struct StrandedWindow {
    pub sp: BiasedSp,
    pub registers: [u64; 16],
}

/// A signal frame, outside guest memory.
pub(super) struct Frame {
    pub layout: Layout,
    pub address: Addr,
    pub bytes: Vec<u8>,
}

/// `mov call, %g1` and `ta trap`. Unwinders know a signal frame by these very words.
pub(super) fn trampoline(call: u64, trap: u8) -> [u64; 2] {
    [0x8210_2000 | call, 0x91d0_2000 | u64::from(trap)]
}

/// The globals and the outs.
fn saved_registers() -> [Reg; 16] {
    std::array::from_fn(|number| Reg::new(number as u8))
}

impl Frame {
    pub fn put(&mut self, offset: usize, size: usize, fields: &[u64]) {
        self.bytes[offset..][..size * fields.len()].copy_from_slice(&pack(size, fields));
    }

    pub fn get<const N: usize>(&self, offset: usize, size: usize) -> [u64; N] {
        std::array::from_fn(|index| {
            let field = &self.bytes[offset + index * size..][..size];
            field.iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
        })
    }

    fn read(layout: Layout, at: Addr, size: usize, memory: &Memory) -> Result<Frame, AccessFault> {
        let mut bytes = vec![0; size];
        memory.read(at, &mut bytes)?;
        Ok(Frame { layout, address: at, bytes })
    }

    /// The fixed part of the frame at the sp.
    pub fn at_sp(layout: Layout, cpu: &Cpu, memory: &Memory) -> Result<Frame, AccessFault> {
        AccessFault::unless_aligned(Access::Load, cpu.sp(), 16)?;
        Frame::read(layout, cpu.sp(), layout.fixed_size(), memory)
    }

    /// The part that a pointer in the frame leads to, unless it is null.
    fn part(
        &self,
        pointer: usize,
        size: usize,
        memory: &Memory,
    ) -> Result<Option<Frame>, AccessFault> {
        let [address] = self.get(pointer, self.layout.word());
        (address != 0).then(|| Frame::read(self.layout, Addr(address), size, memory)).transpose()
    }

    pub fn put_info(&mut self, info: Info) {
        if let Some(offset) = self.layout.info {
            let bytes = info.bytes(self.layout.word());
            self.bytes[offset..][..bytes.len()].copy_from_slice(&bytes);
        }
    }

    pub fn put_mask(&mut self, mask: u64) {
        let [low, high] = self.layout.mask;
        self.put(low, 4, &[mask]);
        self.put(high, 4, &[mask >> 32]);
    }

    pub fn mask(&self) -> u64 {
        let [[low], [high]] = self.layout.mask.map(|offset| self.get(offset, 4));
        high << 32 | low
    }

    /// Gives the `%o7` that leads to it, if the frame has room for one.
    pub fn put_trampoline(&mut self) -> Option<u64> {
        let offset = self.layout.trampoline?;
        let call = if self.layout.info.is_some() { RT_SIGRETURN } else { SIGRETURN };
        self.put(offset, 4, &trampoline(call, SYSTEM_CALL_32));
        Some(self.address.0 + offset as u64 - 8)
    }

    pub fn put_registers(&mut self, cpu: &Cpu) {
        let (layout, values) = (self.layout, saved_registers().map(|reg| cpu.get(reg)));
        let window: Vec<_> = (16..32).map(|number| cpu.get(Reg::new(number))).collect();
        self.put(0, layout.word(), &window);
        let (at, cwp) = (layout.registers, u64::from(cpu.registers.current().0));

        if layout.arch == Arch::V9 {
            self.put(at, 8, &values);
            self.put(at + 128, 8, &[status::tstate(cpu) | cwp, cpu.pc.0, cpu.npc.0]);
            self.put(at + 152, 4, &[cpu.y.into(), PT_REGS_MAGIC]);
            return;
        }
        let psr = status::psr(cpu) | PSR_FPU_ENABLED | cwp;
        if let (Arch::V8Plus, Some(extra)) = (layout.arch, layout.extra) {
            self.put(extra + 4, 4, &values.map(|value| value >> 32));
            self.put(extra, 4, &[Layout::EXTRA_SIZE as u64, UPPER_HALVES_MAGIC]);
            self.put(extra + Layout::EXTRA_SIZE, 4, &[cpu.asi.into()]);
        }
        self.put(at, 4, &[psr, cpu.pc.0, cpu.npc.0, cpu.y.into()]);
        self.put(at + 16, 4, &values);
    }

    /// Loads all but the locals and ins.
    pub fn load_registers(&self, cpu: &mut Cpu) -> Result<(), AccessFault> {
        let (layout, at) = (self.layout, self.layout.registers);
        let (mut values, pc, npc, y): ([u64; 16], _, _, _);
        if layout.arch == Arch::V9 {
            let state;
            (values, [state, pc, npc]) = (self.get(at, 8), self.get(at + 128, 8));
            [y] = self.get(at + 152, 4);
            status::load_tstate(cpu, state);
        } else {
            let psr;
            ([psr, pc, npc, y], values) = (self.get(at, 4), self.get(at + 16, 4));
            cpu.ccr = (psr >> 20) as u8 & 0xf;
            if let (Arch::V8Plus, Some(extra)) = (layout.arch, layout.extra)
                && psr & PSR_V8PLUS == PSR_V8PLUS
            {
                cpu.ccr |= (psr >> 12) as u8 & 0xf0;
                let upper: [u64; 17] = self.get(extra + 4, 4);
                if upper[0] == UPPER_HALVES_MAGIC {
                    values.iter_mut().zip(upper).for_each(|(value, half)| *value |= half << 32);
                    cpu.asi = upper[16] as u8;
                }
            }
        }
        AccessFault::unless_aligned(Access::Execute, Addr(pc), 4)?;
        AccessFault::unless_aligned(Access::Execute, Addr(npc), 4)?;
        (cpu.pc, cpu.npc, cpu.y) = (Addr(pc), Addr(npc), y as u32);
        saved_registers().into_iter().zip(values).for_each(|(reg, value)| cpu.set(reg, value));
        Ok(())
    }

    pub fn put_floats(&mut self, cpu: &Cpu) {
        let (layout, at) = (self.layout, self.layout.fixed_size());
        self.put(layout.float_pointer, layout.word(), &[self.address.0 + at as u64]);
        for number in 0..layout.float_registers() {
            self.put(at + 4 * number, 4, &[cpu.fpu.word(FloatReg::new(number as u8)).into()]);
        }
        let status = at + 4 * layout.float_registers();
        if layout.arch.has_v9_cpu() {
            self.put(status, 8, &[cpu.fpu.fsr(), cpu.fpu.gsr(), cpu.fprs.into()]);
        } else {
            self.put(status, 4, &[cpu.fpu.fsr()]);
        }
    }

    pub fn load_floats(&self, cpu: &mut Cpu, memory: &Memory) -> Result<(), AccessFault> {
        let layout = self.layout;
        let Some(part) = self.part(layout.float_pointer, layout.float_size(), memory)? else {
            return Ok(());
        };
        for number in 0..layout.float_registers() {
            let [value] = part.get(4 * number, 4);
            cpu.fpu.set_word(FloatReg::new(number as u8), value as u32);
        }
        let [fsr, gsr, fprs] = part.get(4 * layout.float_registers(), layout.kernel_word());
        cpu.fpu.load_fsr(fsr, layout.arch.has_v9_cpu());
        if layout.arch.has_v9_cpu() {
            cpu.fpu.set_gsr(gsr);
            cpu.fprs = fprs as u8 & 7;
        }
        Ok(())
    }

    pub fn put_windows(&mut self, windows: &[StrandedWindow]) {
        let (layout, at) = (self.layout, self.layout.size(0));
        if !windows.is_empty() {
            self.put(layout.window_pointer, layout.word(), &[self.address.0 + at as u64]);
            self.put(at, 4, &[windows.len() as u64]);
        }
        for (index, window) in windows.iter().enumerate() {
            let [registers, sp] = layout.window_offsets(windows.len(), index);
            self.put(at + registers, layout.kernel_word(), &window.registers);
            self.put(at + sp, layout.kernel_word(), &[window.sp.0]);
        }
    }

    /// Spills the stranded windows at last, which works if the handler has mended the stack.
    pub fn spill_windows(&self, memory: &mut Memory) -> Result<(), AccessFault> {
        let layout = self.layout;
        let Some(head) = self.part(layout.window_pointer, 4, memory)? else { return Ok(()) };
        let count = head.get::<1>(0, 4)[0].min(WindowCount::MAX.into()) as usize;
        let part = Frame::read(layout, head.address, layout.size(count) - layout.size(0), memory)?;
        for index in 0..count {
            let [registers, sp] = layout.window_offsets(count, index);
            let registers: [u64; 16] = part.get(registers, layout.kernel_word());
            let [sp] = part.get(sp, layout.kernel_word());
            let to = BiasedSp(sp).address(Abi::of(layout.arch));
            memory.write(to, &pack(layout.word(), &registers))?;
        }
        Ok(())
    }
}
