//! Names what a software stack holds, for people to read.

use sparcwalk_isa::Addr;

use super::{ProcessStack, ProcessState, SoftwareFrame, SoftwareVm};
use crate::{SymbolTable, printable};

/// A dump lists at most this many of a frame's arguments, and as many words below its fixed slots.
const MOST_SLOTS: i64 = 256;

/// One word of a frame.
#[derive(Clone, Debug)]
pub struct NamedSlot {
    /// Such as `receiver` or `temp 0`.
    pub name: String,
    /// How many words it lies above the fp.
    pub word: i64,
    /// What it holds.
    pub value: Addr,
    /// The object or number that this stands for.
    pub meaning: Option<String>,
}

/// What a process object says of itself.
#[derive(Clone, Debug, Default)]
pub struct ProcessFacts {
    /// Its name.
    pub name: Option<String>,
    /// Its priority.
    pub priority: Option<i64>,
    /// The list that it is blocked on.
    pub waits_on: Option<String>,
}

impl SoftwareFrame<'_> {
    /// What the code map calls its kind.
    pub fn kind(&self) -> String {
        printable(&self.layout.name)
    }
}

impl SoftwareVm<'_> {
    /// `None` unless the code map describes processes.
    pub fn process_facts(&self, stack: &ProcessStack<'_>) -> Option<ProcessFacts> {
        let (process, objects) = stack.process.zip(self.objects.as_ref())?;
        let format = objects.memory.processes.as_ref()?;
        let slot = |word: i16| objects.slot(process, word).ok();
        let list = slot(format.list).filter(|_| stack.state == ProcessState::Blocked);
        Some(ProcessFacts {
            name: format.name.and_then(|word| objects.text(slot(word)?)),
            priority: slot(format.priority).and_then(|value| objects.integer(value)),
            waits_on: list.and_then(|list| objects.describe(list)),
        })
    }

    /// By the heap if the code map describes that, or else by `symbols`.
    pub fn method_name(&self, method: Addr, symbols: &SymbolTable) -> Option<String> {
        match &self.objects {
            Some(objects) => objects.method_name(method),
            None => symbols.describe(method),
        }
    }

    /// A bytecode pc, counted from the first bytecode of its method.
    pub fn bci(&self, method: Addr, pc: Option<u64>) -> Option<u64> {
        pc?.checked_sub(self.objects.as_ref()?.pcs(method).ok()?.start)
    }

    /// The object or number that a value stands for.
    pub fn meaning(&self, value: Addr) -> Option<String> {
        self.objects.as_ref()?.describe(value)
    }

    /// The words of a frame, by rising address.
    pub fn slots(&self, frame: &SoftwareFrame<'_>) -> Vec<NamedSlot> {
        let (words, stack, layout) = (self.words, self.stack, frame.layout);
        let fixed = [
            (Some(layout.method), if frame.code.is_some() { "code" } else { "method" }),
            (layout.context.filter(|_| frame.has_context), "context"),
            (layout.receiver, "receiver"),
            (layout.saved_ip, "saved ip"),
            (layout.fields().map(|field| field.word).find(|word| *word != layout.method), "flags"),
            (Some(stack.caller_fp), "caller fp"),
            (Some(stack.caller_ip), "caller ip"),
        ];
        let is_value = |name: &str| matches!(name, "method" | "context" | "receiver");
        let mut named: Vec<(i64, String, bool)> = (fixed.into_iter())
            .filter_map(|(word, name)| Some((word?.into(), name.to_owned(), is_value(name))))
            .collect();
        let (first_temp, temps) = (i64::from(layout.first_temp), self.temps(frame).unwrap_or(0));
        let below = words.between(frame.sp, words.at(frame.fp, first_temp)) + 1;
        named.extend((0..below.min(MOST_SLOTS)).map(|index| {
            let name = match (index as u64).checked_sub(temps) {
                Some(operand) => format!("operand {operand}"),
                None => format!("temp {index}"),
            };
            (first_temp - index, name, true)
        }));
        let top = words.between(frame.fp, self.stacked_receiver(frame));
        let arguments = 0..i64::from(frame.arguments).min(MOST_SLOTS);
        named.extend(arguments.map(|index| (top - 1 - index, format!("argument {index}"), true)));
        let stacked = if frame.is_block { "closure" } else { "stacked receiver" };
        named.extend(layout.receiver.map(|_| (top, stacked.to_owned(), true)));
        named.sort();
        let slot = |(word, name, is_value): (i64, String, bool)| {
            let value = words.get(frame.fp, word).ok()?;
            let meaning = is_value.then(|| self.meaning(value)).flatten();
            Some(NamedSlot { name, word, value, meaning })
        };
        named.into_iter().filter_map(slot).collect()
    }
}
