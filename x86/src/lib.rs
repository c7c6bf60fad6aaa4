//! Encodes x86-64 instructions whose operation, width and operands are chosen at run time.
//!
//! `dynasm!` needs all three to be known when it is expanded, and serves for the fixed routines.
#![allow(missing_docs, reason = "the names are those of Intel's manual")]

use dynasmrt::relocations::{Relocation, RelocationKind, RelocationSize};
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Gpr(pub u8);

pub const RAX: Gpr = Gpr(0);
pub const RCX: Gpr = Gpr(1);
pub const RDX: Gpr = Gpr(2);
pub const RBX: Gpr = Gpr(3);
pub const RSP: Gpr = Gpr(4);
pub const RBP: Gpr = Gpr(5);
pub const R15: Gpr = Gpr(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Xmm(pub u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mem {
    base: Gpr,
    /// With the logarithm of its scale.
    index: Option<(Gpr, u8)>,
    pub displacement: i32,
}

impl Mem {
    pub fn at(base: Gpr, displacement: i32) -> Mem {
        Mem { base, index: None, displacement }
    }

    pub fn plus(self, bytes: i32) -> Mem {
        Mem { displacement: self.displacement + bytes, ..self }
    }

    pub fn indexed(self, index: Gpr, shift: u8) -> Mem {
        Mem { index: Some((index, shift)), ..self }
    }
}

/// What the ModRM byte names: a register of either kind, or memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rm {
    Register(u8),
    Memory(Mem),
}

impl From<Gpr> for Rm {
    fn from(register: Gpr) -> Rm {
        Rm::Register(register.0)
    }
}

impl From<Xmm> for Rm {
    fn from(register: Xmm) -> Rm {
        Rm::Register(register.0)
    }
}

impl From<Mem> for Rm {
    fn from(memory: Mem) -> Rm {
        Rm::Memory(memory)
    }
}

/// An operand's size, by its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    W8 = 1,
    W16 = 2,
    W32 = 4,
    W64 = 8,
}

impl Width {
    /// The constant as an immediate of this width, if it can be one.
    pub fn immediate(self, constant: u64) -> Option<i32> {
        (self != Width::W64 || constant as i32 as u64 == constant).then_some(constant as i32)
    }
}

/// The operations that share one family of opcodes, by their place in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alu {
    Add,
    Or,
    Adc,
    Sbb,
    And,
    Sub,
    Xor,
    Cmp,
}

/// Those of opcode `F7`, by its extension.
#[derive(Clone, Copy)]
pub enum Unary {
    Not = 2,
    Div = 6,
    Idiv = 7,
}

/// Those of opcode `C1`, by its extension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Rol = 0,
    Shl = 4,
    Shr = 5,
    Sar = 7,
}

/// The prefix that a VEX encoding stands for.
#[derive(Clone, Copy)]
pub enum Prefix {
    None,
    P66,
    PF3,
    PF2,
}

/// A condition, by its encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cc(u8);

impl Cc {
    pub const OVERFLOW: Cc = Cc(0);
    pub const BELOW: Cc = Cc(2);
    pub const EQUAL: Cc = Cc(4);
    pub const BELOW_OR_EQUAL: Cc = Cc(6);
    pub const SIGN: Cc = Cc(8);
    pub const PARITY: Cc = Cc(10);
    pub const LESS: Cc = Cc(12);
    pub const LESS_OR_EQUAL: Cc = Cc(14);
}

impl std::ops::Not for Cc {
    type Output = Cc;

    fn not(self) -> Cc {
        Cc(self.0 ^ 1)
    }
}

pub type Label = DynamicLabel;

/// Assembles code that will lie at a known address.
pub struct Assembler {
    pub ops: VecAssembler<X64Relocation>,
    base: usize,
}

impl Assembler {
    pub fn new(base: usize) -> Assembler {
        Assembler { ops: VecAssembler::new_with_capacity(base, 4096, 0, 0, 0, 128, 128), base }
    }

    pub fn finish(self) -> Vec<u8> {
        self.ops.finalize().expect("every label is defined once")
    }

    pub fn here(&self) -> usize {
        self.base + self.ops.offset().0
    }

    pub fn label(&mut self) -> Label {
        self.ops.new_dynamic_label()
    }

    pub fn define(&mut self, label: Label) {
        self.ops.dynamic_label(label);
    }

    pub fn jump(&mut self, label: Label) {
        dynasm!(self.ops; .arch x64; jmp =>label);
    }

    pub fn jump_if(&mut self, condition: Cc, label: Label) {
        self.ops.extend([0x0f, 0x80 | condition.0, 0, 0, 0, 0]);
        let kind = X64Relocation::from_size(RelocationKind::Relative, RelocationSize::DWord);
        self.ops.dynamic_relocation(label, 0, 4, 0, kind);
    }

    pub fn jump_to(&mut self, address: usize) {
        self.relative(0xe9, address);
    }

    pub fn jump_to_if(&mut self, condition: Cc, address: usize) {
        self.ops.push(0x0f);
        self.relative(0x80 | condition.0, address);
    }

    pub fn ret(&mut self) {
        self.ops.push(0xc3);
    }

    pub fn call(&mut self, address: usize) {
        self.relative(0xe8, address);
    }

    fn relative(&mut self, opcode: u8, address: usize) {
        self.ops.push(opcode);
        self.ops.push_i32(address.wrapping_sub(self.here() + 4) as i32);
    }

    pub fn jump_through(&mut self, pointer: impl Into<Rm>) {
        self.op(Width::W32, &[0xff], 4, pointer);
    }

    pub fn call_through(&mut self, pointer: impl Into<Rm>) {
        self.op(Width::W32, &[0xff], 2, pointer);
    }

    /// `reg` is a register's number, or an extension of the opcode.
    pub fn op(&mut self, width: Width, opcode: &[u8], reg: u8, rm: impl Into<Rm>) {
        let rm = rm.into();
        if width == Width::W16 {
            self.ops.push(0x66);
        }
        let rex = u8::from(width == Width::W64) << 3 | extensions(reg, rm);
        // Without the prefix, a byte of `rsi` or `rdi` would mean `dh` or `bh`.
        let is_high = reg >= 4 && opcode != [0x80] || matches!(rm, Rm::Register(4..));
        if rex != 0 || width == Width::W8 && is_high {
            self.ops.push(0x40 | rex);
        }
        self.ops.extend(opcode);
        self.operands(reg, rm);
    }

    /// `map` is 1 for the opcodes after `0F`, 2 after `0F 38` and 3 after `0F 3A`.
    pub fn vex(
        &mut self,
        width: Width,
        (prefix, map, opcode): (Prefix, u8, u8),
        [reg, other]: [u8; 2],
        rm: impl Into<Rm>,
    ) {
        let rm = rm.into();
        let (extensions, tail) = (extensions(reg, rm), (!other & 15) << 3 | prefix as u8);
        if map == 1 && width != Width::W64 && extensions & 3 == 0 {
            self.ops.extend([0xc5, (!extensions & 4) << 5 | tail, opcode]);
        } else {
            let wide = u8::from(width == Width::W64) << 7;
            self.ops.extend([0xc4, (!extensions & 7) << 5 | map, wide | tail, opcode]);
        }
        self.operands(reg, rm);
    }

    fn operands(&mut self, reg: u8, rm: Rm) {
        let reg = (reg & 7) << 3;
        let Mem { base, index, displacement } = match rm {
            Rm::Register(number) => return self.ops.push(0xc0 | reg | number & 7),
            Rm::Memory(memory) => memory,
        };
        let (base, short) = (base.0 & 7, i8::try_from(displacement));
        let mode = match short {
            Ok(0) if base != RBP.0 => 0x00,
            Ok(_) => 0x40,
            Err(_) => 0x80,
        };
        match index {
            Some((index, shift)) => {
                self.ops.extend([mode | reg | 4, shift << 6 | (index.0 & 7) << 3 | base]);
            }
            None if base == RSP.0 => self.ops.extend([mode | reg | 4, 0x24]),
            None => self.ops.push(mode | reg | base),
        }
        match mode {
            0x00 => {}
            0x40 => self.ops.push(displacement as u8),
            _ => self.ops.push_i32(displacement),
        }
    }

    pub fn mov(&mut self, width: Width, to: Gpr, from: impl Into<Rm>) {
        self.op(width, &[0x8b], to.0, from);
    }

    pub fn store(&mut self, width: Width, to: Mem, from: Gpr) {
        self.op(width, &[if width == Width::W8 { 0x88 } else { 0x89 }], from.0, to);
    }

    /// Leaves the flags alone, as every move does.
    pub fn mov_constant(&mut self, to: Gpr, constant: u64) {
        if let Ok(low) = u32::try_from(constant) {
            self.ops.extend((to.0 >= 8).then_some(0x41));
            self.ops.push(0xb8 | to.0 & 7);
            self.ops.push_u32(low);
        } else if let Some(immediate) = Width::W64.immediate(constant) {
            self.mov_immediate(Width::W64, to, immediate);
        } else {
            self.ops.extend([0x48 | to.0 >> 3, 0xb8 | to.0 & 7]);
            self.ops.push_u64(constant);
        }
    }

    pub fn mov_immediate(&mut self, width: Width, to: impl Into<Rm>, immediate: i32) {
        self.op(width, &[if width == Width::W8 { 0xc6 } else { 0xc7 }], 0, to);
        self.immediate(width, immediate);
    }

    fn immediate(&mut self, width: Width, immediate: i32) {
        self.ops.extend(&immediate.to_le_bytes()[..(width as usize).min(4)]);
    }

    pub fn lea(&mut self, width: Width, to: Gpr, address: Mem) {
        self.op(width, &[0x8d], to.0, address);
    }

    /// Extends a narrower value. From a byte, `from` is memory or one of the scratch registers.
    pub fn extend(&mut self, signed: Option<Width>, to: Gpr, width: Width, from: impl Into<Rm>) {
        let wide = u8::from(width == Width::W16);
        match (signed, width) {
            (Some(Width::W64), Width::W32) => self.op(Width::W64, &[0x63], to.0, from),
            (_, Width::W32 | Width::W64) => self.mov(width, to, from),
            (Some(full), _) => self.op(full, &[0x0f, 0xbe | wide], to.0, from),
            (None, _) => self.op(Width::W32, &[0x0f, 0xb6 | wide], to.0, from),
        }
    }

    pub fn load_swapped(&mut self, width: Width, to: Gpr, from: Mem) {
        self.op(width, &[0x0f, 0x38, 0xf0], to.0, from);
    }

    pub fn store_swapped(&mut self, width: Width, to: Mem, from: Gpr) {
        self.op(width, &[0x0f, 0x38, 0xf1], from.0, to);
    }

    pub fn alu(&mut self, width: Width, alu: Alu, to: Gpr, from: impl Into<Rm>) {
        self.op(width, &[(alu as u8) << 3 | 3], to.0, from);
    }

    pub fn alu_into(&mut self, width: Width, alu: Alu, to: impl Into<Rm>, from: Gpr) {
        self.op(width, &[8 * alu as u8 + u8::from(width != Width::W8)], from.0, to);
    }

    pub fn alu_immediate(&mut self, width: Width, alu: Alu, to: impl Into<Rm>, immediate: i32) {
        let (opcode, size) = match i8::try_from(immediate) {
            _ if width == Width::W8 => (0x80, width),
            Ok(_) => (0x83, Width::W8),
            Err(_) => (0x81, width),
        };
        self.op(width, &[opcode], alu as u8, to);
        self.immediate(size, immediate);
    }

    pub fn test(&mut self, width: Width, first: Gpr, second: impl Into<Rm>) {
        self.op(width, &[0x85], first.0, second);
    }

    pub fn test_immediate(&mut self, width: Width, value: impl Into<Rm>, mask: i32) {
        self.op(width, &[if width == Width::W8 { 0xf6 } else { 0xf7 }], 0, value);
        self.immediate(width, mask);
    }

    pub fn unary(&mut self, width: Width, unary: Unary, value: impl Into<Rm>) {
        self.op(width, &[0xf7], unary as u8, value);
    }

    pub fn multiply(&mut self, width: Width, to: Gpr, by: impl Into<Rm>) {
        self.op(width, &[0x0f, 0xaf], to.0, by);
    }

    pub fn shift(&mut self, width: Width, shift: Shift, value: Gpr, count: u8) {
        self.op(width, &[0xc1], shift as u8, value);
        self.ops.push(count);
    }

    /// `shlx`, `shrx` or `sarx`.
    pub fn shift_by(&mut self, width: Width, shift: Shift, to: Gpr, from: Gpr, count: Gpr) {
        let prefix = match shift {
            Shift::Shr => Prefix::PF2,
            Shift::Sar => Prefix::PF3,
            _ => Prefix::P66,
        };
        self.vex(width, (prefix, 2, 0xf7), [to.0, count.0], from);
    }

    pub fn rotate_right(&mut self, width: Width, to: Gpr, from: impl Into<Rm>, count: u8) {
        self.vex(width, (Prefix::PF2, 3, 0xf0), [to.0, 0], from);
        self.ops.push(count);
    }

    pub fn move_if(&mut self, condition: Cc, to: Gpr, from: impl Into<Rm>) {
        self.op(Width::W64, &[0x0f, 0x40 | condition.0], to.0, from);
    }

    /// Sets the low byte of a scratch register.
    pub fn set_if(&mut self, condition: Cc, to: Gpr) {
        self.op(Width::W32, &[0x0f, 0x90 | condition.0], 0, to);
    }
}

/// The R, X and B bits of a prefix.
fn extensions(reg: u8, rm: Rm) -> u8 {
    let (index, base) = match rm {
        Rm::Register(number) => (0, number),
        Rm::Memory(Mem { base, index, .. }) => (index.map_or(0, |(index, _)| index.0), base.0),
    };
    reg >> 3 << 2 | index >> 3 << 1 | base >> 3
}
