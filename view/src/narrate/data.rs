//! Sentences for loads, stores and arithmetic.

use std::ops::Range;

use sparcwalk_isa::{Addr, BiasedSp, Field, FloatReg, Op, Precision, Reg, Source};
use sparcwalk_simulator::DataAccess;
use sparcwalk_walker::Target;

use super::Narration;
use crate::java;

impl Narration<'_> {
    pub(super) fn data(&self) -> String {
        let (insn, row) = (self.insn, self.insn.op().row());
        if let Some(access) = &self.before.access {
            return self.transfer(access);
        }
        let sets_flags = row.mnemonic.ends_with("cc") || row.mnemonic.ends_with("cctv");
        let flags = if sets_flags { format!("; {}", self.flags()) } else { String::new() };
        match (row.fields.last(), insn.rd()) {
            _ if insn.is_nop() => "did nothing".to_owned(),
            (_, Reg::G0) if insn.op() == Op::Subcc => {
                format!("compared {} with {}{flags}", self.named(insn.rs1()), self.second())
            }
            (_, Reg::G0) if insn.op() == Op::Orcc && insn.rs1() == Reg::G0 => {
                format!("tested {}{flags}", self.second())
            }
            (Some(Field::Rd), Reg::G0) => format!("wrote to %g0, which stays 0{flags}"),
            (Some(Field::Rd), rd) => {
                format!("set {rd} to {}{}{flags}", self.held(rd), self.working())
            }
            (Some(Field::Fd(precision)), _) => {
                format!("set {} to {}", insn.fd(*precision), self.float_result(*precision))
            }
            (Some(Field::Fs2(precision)), _) => {
                let [first, second] = [insn.fs1(*precision), insn.fs2(*precision)]
                    .map(|reg| format!("{reg} ({})", self.float(reg, *precision)));
                format!("compared {first} with {second}")
            }
            (Some(Field::Implied(name)), _) => format!("wrote {name}"),
            (Some(Field::StateRd), Reg::G0) => {
                format!("set %y to {}", self.number(self.after.y().into()))
            }
            (Some(Field::StateRd), _) => "wrote a state register".to_owned(),
            _ => "changed no register".to_owned(),
        }
    }

    fn transfer(&self, access: &DataAccess) -> String {
        let (insn, size) = (self.insn, access.range.end.since(access.range.start));
        let at = self.address(access.range.start);
        let (fields, rd) = (insn.op().row().fields, insn.rd());
        let float = fields.iter().find_map(|field| match field {
            Field::Fd(precision) => Some((insn.fd(*precision), *precision)),
            _ => None,
        });
        let (register, value) = match (float, insn.op()) {
            (_, Op::Swap | Op::Swapa | Op::Ldstub | Op::Ldstuba | Op::Casa | Op::Casxa) => {
                return format!("read {} into {rd} from {at}, as one atomic update", self.held(rd));
            }
            (Some((reg, precision)), _) => (reg.to_string(), self.float(reg, precision)),
            (_, Op::Ldd | Op::Ldda | Op::Std | Op::Stda) => {
                let odd = Reg::new(rd.number() as u8 | 1);
                (format!("{rd} and {odd}"), format!("{} and {}", self.held(rd), self.held(odd)))
            }
            _ if !fields.contains(&Field::Rd) => {
                ("%fsr".to_owned(), format!("{:#x}", self.after.fsr()))
            }
            _ => (rd.to_string(), self.held(rd)),
        };
        match (access.reads, size) {
            (true, _) => format!("loaded {value} into {register} from {at}"),
            (false, 1) => format!("stored the low byte of {register} ({value}) at {at}"),
            (false, 2) => format!("stored the low two bytes of {register} ({value}) at {at}"),
            (false, _) => format!("stored {register} ({value}) at {at}"),
        }
    }

    /// What a system call or a built-in routine wrote to memory, as a clause to append.
    pub(super) fn stored(&self) -> String {
        const MOST_TOLD: usize = 3;
        let stored: Vec<_> = self.effects.stored.iter().filter(|it| !it.is_empty()).collect();
        let tell = |range: &&Range<Addr>| {
            format!("{} at {}", self.contents(range), self.address(range.start))
        };
        let told: Vec<String> = stored.iter().take(MOST_TOLD).map(tell).collect();
        match stored.len() {
            0 => String::new(),
            1..=MOST_TOLD => format!("; it stored {}", told.join(" and ")),
            count => {
                format!("; it stored {}, and in {} more places", told.join(", "), count - MOST_TOLD)
            }
        }
    }

    /// A trap does not say what type it wrote, so this goes by the size and the bytes.
    fn contents(&self, range: &Range<Addr>) -> String {
        const MOST_BYTES: u64 = 32;
        let size = range.end.0 - range.start.0;
        let mut bytes = vec![0; size.min(MOST_BYTES) as usize];
        if size > MOST_BYTES || !self.after.read(range.start, &mut bytes) {
            return format!("{size} bytes");
        }
        let text = bytes.strip_suffix(&[0]).unwrap_or(&bytes);
        let is_plain = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        if !text.is_empty() && text.iter().all(is_plain) {
            return format!("\"{}\"", text.escape_ascii());
        }
        let word = |bytes: &[u8]| {
            self.number(
                bytes.iter().fold(-i64::from(bytes[0] >> 7), |all, it| all << 8 | i64::from(*it))
                    as u64,
            )
        };
        match size {
            1 | 2 | 4 => word(&bytes),
            _ if size.is_multiple_of(4) => {
                format!("the words {}", bytes.chunks(4).map(word).collect::<Vec<_>>().join(", "))
            }
            _ => format!("{size} bytes"),
        }
    }

    /// An address with its name: a symbol, a place in the heap, or what the frame's own code would
    /// call it, less the bias.
    fn address(&self, address: Addr) -> String {
        let value = |reg| BiasedSp(self.old(reg)).address(self.run.abi());
        let base = match self.insn.rs1() {
            base @ (Reg::SP | Reg::FP) => base,
            _ if (value(Reg::SP)..value(Reg::FP)).contains(&address) => Reg::FP,
            _ => {
                let name = java::heap_place(address, self.run)
                    .or_else(|| java::card_place(address, self.run))
                    .or_else(|| self.run.symbols().describe(address));
                return name.map_or(address.to_string(), |name| format!("{name} ({address})"));
            }
        };
        format!("{base}{:+} ({address})", address.since(value(base)))
    }

    /// What a register holds after the step.
    fn held(&self, reg: Reg) -> String {
        self.number(self.after.register(reg))
    }

    /// A register, with what it held before the step.
    fn named(&self, reg: Reg) -> String {
        match reg {
            Reg::G0 => "0".to_owned(),
            _ => format!("{reg} ({})", self.number(self.old(reg))),
        }
    }

    fn second(&self) -> String {
        let is_shift =
            self.insn.op().row().fields.iter().any(|it| matches!(it, Field::ShiftCount(_)));
        match self.insn.source() {
            Source::Register(reg) => self.named(reg),
            Source::Immediate(_) if is_shift => self.insn.bits(0, 6).to_string(),
            Source::Immediate(value) => value.to_string(),
        }
    }

    /// How an integer result came about, as a clause to append.
    fn working(&self) -> String {
        use Op::*;
        let verb = match (self.insn.op(), self.insn.rs1(), self.insn.source()) {
            (Or | Add, Reg::G0, Source::Register(Reg::G0) | Source::Immediate(_)) => None,
            (Or | Add, Reg::G0, Source::Register(reg))
            | (Or | Add, reg, Source::Register(Reg::G0) | Source::Immediate(0)) => {
                let is_kept = reg == self.insn.rd();
                return if is_kept { ", as it was".into() } else { format!(", a copy of {reg}") };
            }
            (Add | Addcc, ..) => Some("plus"),
            (Sub | Subcc, ..) => Some("minus"),
            (Umul | Smul | Umulcc | Smulcc | Mulx, ..) => Some("times"),
            (Udivx | Sdivx, ..) => Some("divided by"),
            (And | Andcc, ..) => Some("AND"),
            (Andn | Andncc, ..) => Some("AND NOT"),
            (Or | Orcc, ..) => Some("OR"),
            (Xor | Xorcc, ..) => Some("XOR"),
            (Sll | Sllx, ..) => Some("shifted left by"),
            (Srl | Srlx | Sra | Srax, ..) => Some("shifted right by"),
            _ => None,
        };
        let first = self.named(self.insn.rs1());
        verb.map_or(String::new(), |verb| format!(": {first} {verb} {}", self.second()))
    }

    fn flags(&self) -> String {
        let codes = self.after.condition_codes();
        let names = [(8, "N"), (4, "Z"), (2, "V"), (1, "C")];
        let set: Vec<&str> = names.iter().filter(|it| codes & it.0 != 0).map(|it| it.1).collect();
        match set[..] {
            [] => "no flag is set".to_owned(),
            [flag] => format!("flag {flag} is set"),
            _ => format!("flags {} are set", set.join(" ")),
        }
    }

    /// A conversion to an integer leaves one in a floating-point register.
    fn float_result(&self, precision: Precision) -> String {
        let reg = self.insn.fd(precision);
        match self.insn.op() {
            Op::Fstoi | Op::Fdtoi | Op::Fqtoi => (self.float_bits(reg, 1) as i32).to_string(),
            Op::Fstox | Op::Fdtox | Op::Fqtox => (self.float_bits(reg, 2) as i64).to_string(),
            _ => self.float(reg, precision),
        }
    }

    fn float(&self, reg: FloatReg, precision: Precision) -> String {
        match precision {
            Precision::Single => format!("{:?}", f32::from_bits(self.float_bits(reg, 1) as u32)),
            Precision::Double => format!("{:?}", f64::from_bits(self.float_bits(reg, 2) as u64)),
            Precision::Quad => format!("{:#x}", self.float_bits(reg, 4)),
        }
    }

    fn float_bits(&self, first: FloatReg, words: u8) -> u128 {
        let word = |index| self.after.float_register(FloatReg::new(first.number() as u8 + index));
        (0..words).fold(0, |bits, index| bits << 32 | u128::from(word(index).unwrap_or(0)))
    }
}
