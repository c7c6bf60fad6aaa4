//! Methods, and the machine code that is made from them.

use std::ops::Range;

use sparcwalk_isa::Addr;

use super::{Objects, Stuck, objects::Format};
use crate::{Rule, code_map::ObjectMemory};

impl ObjectMemory {
    /// The pc of the first bytecode of a method with this header. It is counted in bytes from
    /// the start of the body, from 0.
    pub fn start_pc(&self, header: u64, word: u64) -> u64 {
        self.methods.literals.of(header).saturating_add(1).saturating_mul(word)
    }
}

impl Objects<'_> {
    /// While a method has machine code, that holds its header.
    pub fn method_header(&self, method: Addr) -> Result<u64, Stuck> {
        let word = self.words.get(method, self.memory.header_words)?;
        match self.machine_code.filter(|_| !self.is_immediate(word)) {
            Some(code) => Ok(self.words.get(word, code.method_header)?.0),
            None => Ok(word.0),
        }
    }

    /// The pcs of a method's bytecodes.
    pub fn pcs(&self, method: Addr) -> Result<Range<u64>, Stuck> {
        let start = self.memory.start_pc(self.method_header(method)?, self.words.size());
        Ok(start..self.field(method, self.memory.bytes)?)
    }

    /// The addresses of a method's literals.
    pub fn literals(&self, method: Addr) -> Result<impl DoubleEndedIterator<Item = Addr>, Stuck> {
        const MOST_LITERALS: u64 = 1 << 16;
        let (pcs, body, size) = (self.pcs(method)?, self.body(method)?, self.words.size());
        let words = pcs.start.min(pcs.end) / size;
        if words > MOST_LITERALS {
            return Err(Stuck::TooMany("literals"));
        }
        Ok((1..words).map(move |index| body.start.plus(index * size)))
    }

    /// The ip that stands for pc 0.
    pub fn ip_origin(&self, method: Addr) -> Addr {
        let body = self.words.at(method, self.memory.header_words);
        body.offset(-i64::from(self.memory.methods.pre_increment))
    }

    /// The bytecode pc that an interpreter's ip stands for, if that is in the method.
    pub fn pc_of_ip(&self, method: Addr, ip: Addr) -> Result<u64, Stuck> {
        let (pcs, pc) = (self.pcs(method)?, ip.since(self.ip_origin(method)) as u64);
        // A frame that is returning stands just past its last bytecode.
        (pcs.start..=pcs.end).contains(&pc).then_some(pc).ok_or(Rule::IpOutsideMethod.into())
    }

    pub fn method_name(&self, method: Addr) -> Option<String> {
        let method =
            self.follow(method).ok().filter(|it| self.format(*it) == Some(Format::Method))?;
        let mut literals = self.literals(method).ok()?.rev().map(|at| self.slot(at, 0).ok());
        let class = self.class_name(literals.next()??)?;
        Some(format!("{class}>>{}", self.text(literals.next()??)?))
    }
}
