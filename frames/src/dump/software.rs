//! A VM's software stacks, written out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Extent, Hex, ViolationDump};
use crate::{
    Addr, SymbolTable, printable,
    software::{Activation, ProcessStack, ProcessState, SoftwareFrame, SoftwareVm, Stuck},
};

/// A dump lists at most this many of a frame's arguments, and as many words below its fixed slots.
const MOST_SLOTS: i64 = 256;

/// The frames that a VM keeps on stack pages of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SoftwareDump {
    /// The VM is at a point where its stack is meant to be whole. If not, no rule is applied.
    pub settled: bool,
    /// The active process, the runnable by falling priority, the blocked, and then detached pages.
    pub processes: Vec<ProcessDump>,
    /// Why there may be others.
    pub shortfall: Option<String>,
    /// The fewest bytes that any page has never used.
    pub unused_headroom: Option<u64>,
}

/// The stack of one of a VM's processes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProcessDump {
    /// Its own name, or else its place in the list.
    pub name: String,
    /// What it is doing.
    pub state: ProcessState,
    /// Its priority.
    pub priority: Option<i64>,
    /// What a blocked process waits on.
    pub waits_on: Option<String>,
    /// Why the walk ended: `root` if the stack is whole.
    pub end: String,
    /// The same as a sentence, if it is not.
    pub end_message: Option<String>,
    /// Its frames, youngest first.
    pub frames: Vec<SoftwareFrameDump>,
    /// The rules that they break.
    pub violations: Vec<ViolationDump>,
}

/// A frame on a stack page, or a context that has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SoftwareFrameDump {
    /// Its method; `[] in METHOD` for a block.
    pub function: Option<String>,
    /// The code map's name for its kind, or `context`.
    pub kind: String,
    /// The number of its page, from 0.
    pub page: Option<usize>,
    /// Its fp, or the context's address.
    pub address: Hex,
    /// The bytes from its last operand through its first argument.
    pub size: Option<u64>,
    /// Where it goes on: in bytecodes or in machine code.
    pub ip: Option<Hex>,
    /// The bytes from its method's first bytecode to the one where it goes on.
    pub bci: Option<u64>,
    /// Its words, by rising address.
    pub slots: Vec<SoftwareSlot>,
}

/// One word of a software frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SoftwareSlot {
    /// What it is for.
    pub name: String,
    /// Its distance from the fp, in words; `null` in a context.
    pub word: Option<i64>,
    /// What it holds.
    pub value: Hex,
    /// The object or integer that this is.
    pub meaning: Option<String>,
}

impl SoftwareDump {
    pub(super) fn of(
        vm: &SoftwareVm<'_>,
        symbols: &SymbolTable,
        mut extent: Extent,
    ) -> SoftwareDump {
        let (all, settled) = (vm.all_stacks(), vm.is_settled());
        let writer = Writer { vm, symbols, settled };
        SoftwareDump {
            settled,
            processes: (1..)
                .zip(&all.stacks)
                .map(|(nth, stack)| writer.process(nth, stack, &mut extent))
                .collect(),
            shortfall: all.shortfall,
            unused_headroom: vm.minimum_unused_headroom().ok().flatten(),
        }
    }

    /// The rules that are broken, process by process.
    pub fn violations(&self) -> impl Iterator<Item = &ViolationDump> {
        self.processes.iter().flat_map(|process| &process.violations)
    }
}

struct Writer<'v, 'a> {
    vm: &'v SoftwareVm<'a>,
    symbols: &'v SymbolTable,
    settled: bool,
}

impl Writer<'_, '_> {
    fn process(&self, nth: usize, stack: &ProcessStack<'_>, extent: &mut Extent) -> ProcessDump {
        let mut frames = Vec::new();
        for activation in &stack.activations {
            if extent.is_full(frames.len()) {
                break;
            }
            let frame = self.activation(activation);
            extent.spend(frame.weight());
            frames.push(frame);
        }
        let mut broken = Vec::new();
        if self.settled {
            for (frame, activation) in stack.activations.iter().take(frames.len()).enumerate() {
                broken.extend(self.vm.violations(activation).into_iter().map(|rule| (frame, rule)));
            }
            if let Some(Stuck::Broken(rule)) = stack.stuck {
                broken.push((stack.activations.len().saturating_sub(1), rule));
            }
        }
        broken.dedup();
        let is_cut = stack.activations.len() > frames.len();
        let end = if is_cut { "cut" } else { stack.stuck.map_or("root", Stuck::name) };
        let mut dump = ProcessDump {
            name: nth.to_string(),
            state: stack.state,
            priority: None,
            waits_on: None,
            end: end.to_owned(),
            end_message: stack.stuck.map(|stuck| stuck.to_string()),
            frames,
            violations: (broken.into_iter())
                .map(|(frame, rule)| ViolationDump { rule, frame, message: rule.meaning().into() })
                .collect(),
        };
        if let Some((process, objects)) = stack.process.zip(self.vm.objects.as_ref())
            && let Some(format) = &objects.memory.processes
        {
            let slot = |word: i16| objects.slot(process, word).ok();
            dump.name = format.name.and_then(|word| objects.text(slot(word)?)).unwrap_or(dump.name);
            dump.priority = slot(format.priority).and_then(|value| objects.integer(value));
            let list = slot(format.list).filter(|_| stack.state == ProcessState::Blocked);
            dump.waits_on = list.and_then(|list| objects.describe(list));
        }
        dump
    }

    fn activation(&self, activation: &Activation<'_>) -> SoftwareFrameDump {
        match activation {
            Activation::Frame(frame) => {
                let size = self.vm.stacked_receiver(frame).since(frame.sp);
                SoftwareFrameDump {
                    function: self.function(frame.method, frame.is_block),
                    kind: printable(&frame.layout.name),
                    page: Some(frame.page),
                    address: frame.fp.into(),
                    size: size.try_into().ok(),
                    ip: Some(frame.ip.into()),
                    bci: self.bci(frame.method, self.vm.bytecode_pc(frame).ok()),
                    slots: self.slots(frame),
                }
            }
            Activation::Context(context) => SoftwareFrameDump {
                function: self.function(context.method, context.is_block),
                kind: "context".to_owned(),
                page: None,
                address: context.address.into(),
                size: None,
                ip: None,
                bci: self.bci(context.method, context.pc),
                slots: vec![SoftwareSlot {
                    name: "receiver".to_owned(),
                    word: None,
                    value: context.receiver.into(),
                    meaning: self.meaning(context.receiver),
                }],
            },
        }
    }

    fn function(&self, method: Addr, is_block: bool) -> Option<String> {
        let name = match &self.vm.objects {
            Some(objects) => objects.method_name(method)?,
            None => self.symbols.describe(method)?,
        };
        Some(if is_block { format!("[] in {name}") } else { name })
    }

    fn bci(&self, method: Addr, pc: Option<u64>) -> Option<u64> {
        pc?.checked_sub(self.vm.objects.as_ref()?.pcs(method).ok()?.start)
    }

    fn meaning(&self, value: Addr) -> Option<String> {
        self.vm.objects.as_ref()?.describe(value)
    }

    fn slots(&self, frame: &SoftwareFrame<'_>) -> Vec<SoftwareSlot> {
        let (words, stack, layout) = (self.vm.words, self.vm.stack, frame.layout);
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
        let (first_temp, temps) = (i64::from(layout.first_temp), self.vm.temps(frame).unwrap_or(0));
        let below = words.between(frame.sp, words.at(frame.fp, first_temp)) + 1;
        named.extend((0..below.min(MOST_SLOTS)).map(|index| {
            let name = match (index as u64).checked_sub(temps) {
                Some(operand) => format!("operand {operand}"),
                None => format!("temp {index}"),
            };
            (first_temp - index, name, true)
        }));
        let top = words.between(frame.fp, self.vm.stacked_receiver(frame));
        let arguments = 0..i64::from(frame.arguments).min(MOST_SLOTS);
        named.extend(arguments.map(|index| (top - 1 - index, format!("argument {index}"), true)));
        let stacked = if frame.is_block { "closure" } else { "stacked receiver" };
        named.extend(layout.receiver.map(|_| (top, stacked.to_owned(), true)));
        named.sort();
        let slot = |(word, name, is_value): (i64, String, bool)| {
            let value = words.get(frame.fp, word).ok()?;
            let meaning = is_value.then(|| self.meaning(value)).flatten();
            Some(SoftwareSlot { name, word: Some(word), value: value.into(), meaning })
        };
        named.into_iter().filter_map(slot).collect()
    }
}
