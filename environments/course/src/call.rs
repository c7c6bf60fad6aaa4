//! What every routine needs: its arguments, guest memory and the kernel.

use sparcwalk_isa::{Abi, Addr, FloatReg, Reg};
use sparcwalk_linux::{SystemCall, spare_page, system_call_trap};
use sparcwalk_simulator::{
    Answer, Cause, Console, Environment, Hardware, ICC_CARRY, Limit, PAGE_SIZE, TEXT_LIMIT, Trap,
};

use crate::Course;

pub(crate) type Result<T> = std::result::Result<T, Cause>;

/// How many words of arguments travel in registers.
const IN_REGISTERS: u32 = 6;

/// How much of a string is read at a time. It divides a page, so no piece faults needlessly.
const STRING_PIECE: u64 = PAGE_SIZE / 64;
/// What it counts for to examine or convert one byte of text.
pub(crate) const TEXT_WORK: u64 = 8;

/// A call of the library under way.
pub(crate) struct Call<'a> {
    pub course: &'a mut Course,
    pub hardware: &'a mut Hardware,
    pub console: &'a mut dyn Console,
    /// The `va_list` that the rest of the arguments come from.
    pub list: Option<Addr>,
}

impl Call<'_> {
    /// The size of a `long` or a pointer.
    pub fn word_size(&self) -> usize {
        self.hardware.cpu.arch.word_size() as usize
    }

    /// The next word of the arguments.
    pub fn word(&mut self) -> Result<u64> {
        if let Some(next) = self.list {
            self.list = Some(next.plus(self.word_size() as u64));
            return self.load_number(next, self.word_size());
        }
        let (cpu, index) = (&self.hardware.cpu, self.course.effects.arguments);
        self.course.effects.arguments = index + 1;
        if index < IN_REGISTERS {
            return Ok(cpu.arch.truncate(cpu.get(Reg::out(index as u8))));
        }
        let (first, size) = (Abi::of(cpu.arch).argument_homes_offset(), self.word_size());
        self.load_number(cpu.sp().plus(first + u64::from(index) * size as u64), size)
    }

    pub fn load_number(&self, start: Addr, size: usize) -> Result<u64> {
        let mut bytes = [0; 8];
        self.hardware.memory.read(start, &mut bytes[8 - size..])?;
        Ok(u64::from_be_bytes(bytes))
    }

    pub fn int(&mut self) -> Result<i32> {
        Ok(self.word()? as i32)
    }

    pub fn pointer(&mut self) -> Result<Addr> {
        self.word().map(Addr)
    }

    /// 64 bits, which take two words of a 32-bit program.
    pub fn long_long(&mut self) -> Result<u64> {
        if self.word_size() == 8 { self.word() } else { Ok(self.word()? << 32 | self.word()?) }
    }

    /// A `double` that the prototype names.
    pub fn double(&mut self) -> Result<f64> {
        let register = FloatReg::new(2 * self.course.effects.arguments as u8);
        let in_words = self.long_long()?;
        let is_in_fpu = self.word_size() == 8;
        Ok(f64::from_bits(if is_in_fpu {
            self.hardware.cpu.fpu.double(register)
        } else {
            in_words
        }))
    }

    /// A `float` that the prototype names.
    pub fn single(&mut self) -> Result<f32> {
        let register = FloatReg::new(2 * self.course.effects.arguments as u8 + 1);
        let in_word = self.word()? as u32;
        let is_in_fpu = self.word_size() == 8;
        Ok(f32::from_bits(if is_in_fpu { self.hardware.cpu.fpu.word(register) } else { in_word }))
    }

    /// The value of a word as a `long`.
    pub fn signed(&self, word: u64) -> i64 {
        if self.word_size() == 8 { word as i64 } else { (word as i32).into() }
    }

    /// The string that the next argument points to.
    pub fn text(&mut self) -> Result<Vec<u8>> {
        let start = self.pointer()?;
        self.string_at(start, u64::MAX)
    }

    /// The same, where null stands for an empty string.
    pub fn optional_text(&mut self) -> Result<Vec<u8>> {
        let start = self.pointer()?;
        self.string_at(start, if start.0 == 0 { 0 } else { u64::MAX })
    }

    /// A string, or its first `most` bytes.
    pub fn string_at(&mut self, start: Addr, most: u64) -> Result<Vec<u8>> {
        self.string_while(start, most, |_| true)
    }

    /// The start of a string: at most `most` bytes, which all pass `test`.
    pub fn string_while(
        &mut self,
        start: Addr,
        most: u64,
        test: impl Fn(u8) -> bool,
    ) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut buffer = [0; STRING_PIECE as usize];
        while (text.len() as u64) < most {
            let next = start.plus(text.len() as u64);
            let length = (STRING_PIECE - next.0 % STRING_PIECE).min(most - text.len() as u64);
            let piece = &mut buffer[..length as usize];
            self.hardware.memory.read(next, piece)?;
            let end = piece.iter().position(|byte| *byte == 0 || !test(*byte));
            text.extend(&piece[..end.unwrap_or(piece.len())]);
            if text.len() > TEXT_LIMIT {
                return Err(Limit::Text.into());
            }
            if end.is_some() {
                break;
            }
        }
        self.charge(TEXT_WORK * text.len() as u64).map(|()| text)
    }

    pub fn charge(&mut self, bytes: u64) -> Result<()> {
        self.course.process.charge(bytes)
    }

    pub fn store(&mut self, start: Addr, bytes: &[u8]) -> Result<()> {
        self.hardware.memory.write(start, bytes)?;
        let (stored, end) = (&mut self.course.effects.stored, start.plus(bytes.len() as u64));
        match stored.last_mut() {
            Some(last) if last.end == start => last.end = end,
            Some(last) if last.start == end => last.start = start,
            _ => stored.push(start..end),
        }
        self.charge(bytes.len() as u64)
    }

    pub fn store_string(&mut self, start: Addr, text: &[u8]) -> Result<()> {
        self.store(start, &[text, &[0]].concat())
    }

    /// Stores the low `size` bytes of a number.
    pub fn store_number(&mut self, start: Addr, number: u64, size: usize) -> Result<()> {
        self.store(start, &number.to_be_bytes()[8 - size..])
    }

    pub fn set_out(&mut self, index: u8, value: u64) {
        let cpu = &mut self.hardware.cpu;
        cpu.set(Reg::out(index), cpu.arch.truncate(value));
        self.course.effects.has_second_result |= index == 1;
    }

    pub fn set_errno(&mut self, errno: u64) {
        if let Some(address) = self.course.layout.errno {
            // The program's own `errno` may be anything at all.
            self.store_number(address, errno, 4).ok();
        }
        self.course.streams.errno = errno;
    }

    /// Makes the system call that the registers describe.
    pub fn enter_kernel(&mut self) -> Result<Answer> {
        let trap = Trap::Software(system_call_trap(self.hardware.cpu.arch));
        self.course.process.answer(trap, self.hardware, self.console)
    }

    /// Makes a system call that leaves no trace in the registers. `None` if it has set `errno`.
    pub fn system(&mut self, number: SystemCall, arguments: &[u64]) -> Result<Option<u64>> {
        let used = [Reg::global(1), Reg::out(0), Reg::out(1), Reg::out(2)];
        let cpu = &mut self.hardware.cpu;
        let (registers, state) = (used.map(|reg| cpu.get(reg)), (cpu.pc, cpu.npc, cpu.ccr));
        let number = number.number(cpu.arch).unwrap_or(u64::MAX);
        used.into_iter()
            .zip([&number].into_iter().chain(arguments))
            .for_each(|(reg, value)| cpu.set(reg, *value));
        let answer = self.enter_kernel();
        let cpu = &mut self.hardware.cpu;
        let (result, has_failed) =
            (cpu.arch.truncate(cpu.get(Reg::out(0))), cpu.ccr & ICC_CARRY != 0);
        used.into_iter().zip(registers).for_each(|(reg, value)| cpu.set(reg, value));
        (cpu.pc, cpu.npc, cpu.ccr) = state;
        answer?;
        if has_failed {
            self.set_errno(result);
        }
        Ok((!has_failed).then_some(result))
    }

    pub fn system_or_minus_one(&mut self, number: SystemCall, arguments: &[u64]) -> Result<i64> {
        Ok(self.system(number, arguments)?.map_or(-1, |result| result as i64))
    }

    /// Guest memory through which bytes pass to and from the kernel. It is not from `malloc`, so
    /// that a program can say that it has run out.
    pub fn buffer(&self) -> u64 {
        spare_page(self.hardware.cpu.arch).start
    }
}
