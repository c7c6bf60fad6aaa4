//! Frames that a VM keeps on stack pages of its own. Every offset is in words.

use super::{
    BitField, NamedAddress, Operand, Setting, Zone,
    error::{Checked, Entry, Fault, MOST_SEARCHED, at_most, require},
};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// Each kind is tried on each frame.
const MOST_KINDS: usize = 64;

/// A stack that grows down through pages, with frames linked by their fps.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct SoftwareStack {
    /// The thread that runs the VM: 1 by default.
    pub(crate) thread: Option<u32>,
    /// The address of the last word pushed on the active page.
    pub(crate) sp: Operand,
    /// The top frame of the active page.
    pub(crate) fp: Operand,
    /// That frame's ip, unless the processor is in its machine code.
    pub(crate) ip: Operand,
    /// The method that the interpreter is running.
    pub(crate) method: Option<Operand>,
    /// The method that a send has found.
    pub(crate) new_method: Option<Operand>,
    /// The pages.
    pub(crate) pages: Pages,
    /// The slot with the caller's fp, which is 0 in a page's base frame.
    pub(crate) caller_fp: i16,
    /// The slot with the caller's ip.
    pub(crate) caller_ip: i16,
    /// The slot with the last argument. Above the first lies the stacked receiver or closure.
    pub(crate) last_argument: i16,
    /// The kinds of frame. A frame is of the first whose `when` holds.
    pub(crate) kinds: Vec<FrameLayout>,
    /// An ip that is one of these stands for the frame's `saved_ip`.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) return_trampolines: Vec<NamedAddress>,
    /// The header of a piece of machine code.
    pub(crate) machine_code: Option<MachineCode>,
    /// Where the interpreter fetches its next bytecode.
    pub(crate) interpreter: Option<NamedAddress>,
    /// Where the stack is whole, besides at mapped machine code. With none, it always is.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) settled: Vec<Settled>,
}

/// A table with an entry for each page.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct Pages {
    /// The first entry.
    pub(crate) table: Operand,
    /// How many entries there are.
    pub(crate) count: Operand,
    /// The distance from one entry to the next.
    pub(crate) stride: u32,
    /// The entry of the page in use.
    pub(crate) active: Operand,
    /// The entry's word with the page's lowest address.
    pub(crate) low: i16,
    /// Its word with the address just past the page.
    pub(crate) high: i16,
    /// Its word with an inactive page's sp, at which lies the top frame's ip.
    pub(crate) sp: i16,
    /// Its word with an inactive page's top frame; 0 if the page is free.
    pub(crate) fp: i16,
    /// The slot, counted from `high`, with the context that the base frame returns to.
    pub(crate) caller_context: Option<i16>,
    /// The slot, counted from `high`, with the base frame's own context.
    pub(crate) base_context: Option<i16>,
}

/// The slots of one kind of frame, counted from its fp.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct FrameLayout {
    /// What dumps call the kind.
    pub(crate) name: String,
    /// What tells it from the kinds after it.
    pub(crate) when: Option<KindTest>,
    /// Its method, or its machine code's header.
    pub(crate) method: i16,
    /// `method` points to machine code, and the ip is a machine pc.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) machine_code: bool,
    /// Its context.
    pub(crate) context: Option<i16>,
    /// Its receiver. A kind with none has no stacked receiver either.
    pub(crate) receiver: Option<i16>,
    /// Where it parks its ip while it calls machine code.
    pub(crate) saved_ip: Option<i16>,
    /// Its first temporary. The others, and then the operands, lie below.
    pub(crate) first_temp: i16,
    /// How many arguments it has, unless its machine code says.
    pub(crate) arguments: Option<BitField>,
    /// Whether `context` holds one. Without this it always does.
    pub(crate) has_context: Option<BitField>,
    /// Whether it runs a block.
    pub(crate) is_block: Option<BitField>,
}

/// A test of one of a frame's slots.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "formats", serde(deny_unknown_fields, rename_all = "snake_case"))]
pub(crate) enum KindTest {
    /// The slot points into a zone.
    PointsInto {
        /// The slot.
        word: i16,
        /// The zone.
        zone: Zone,
    },
    /// Some of its bits have a value.
    Equals {
        /// The bits.
        field: BitField,
        /// The value.
        value: u64,
    },
}

/// The words of the header of a compiled method. An embedded block has the first three.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct MachineCode {
    /// The header of the method that holds it, or its own.
    pub(crate) home: i16,
    /// The bytecode pc at which it starts.
    pub(crate) start_pc: i16,
    /// How many arguments it takes.
    pub(crate) arguments: i16,
    /// The method that it was compiled from.
    pub(crate) method: i16,
    /// That method's header, whose own slot points here.
    pub(crate) method_header: i16,
    /// The address just past the code.
    pub(crate) end: i16,
    /// How many pairs the pc map has.
    pub(crate) map_length: i16,
    /// Where the pc map begins: pairs of a bytecode pc and a machine pc, in rising order.
    pub(crate) map: i16,
    /// The code runs in the native frame that the `interpreter` has, and leaves that as it is.
    /// It lies in the zone that its kind of frame `points_into`.
    #[cfg_attr(feature = "formats", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub(crate) in_interpreter_frame: bool,
}

/// An instruction before which the stack is whole.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct Settled {
    /// Its address.
    pub(crate) pc: NamedAddress,
    /// In a send, how many arguments are still on the stack.
    pub(crate) arguments: Option<Operand>,
}

impl FrameLayout {
    /// The fields that are packed into its words.
    pub(crate) fn fields(&self) -> impl Iterator<Item = BitField> {
        [self.arguments, self.has_context, self.is_block].into_iter().flatten()
    }

    fn prepare(&mut self, has_machine_code: bool, setting: Setting<'_>) -> Checked {
        self.fields().try_for_each(|field| field.check(setting.abi))?;
        match &mut self.when {
            Some(KindTest::PointsInto { zone, .. }) => {
                zone.start.resolve(setting.symbols)?;
                zone.end.resolve(setting.symbols)?;
            }
            Some(KindTest::Equals { field, .. }) => field.check(setting.abi)?,
            None => {}
        }
        require(has_machine_code || !self.machine_code, "`machine_code` is not described")?;
        let mut slots = [Some(self.method), self.context, self.receiver, self.saved_ip];
        slots.sort();
        let slots: Vec<i16> = slots.into_iter().flatten().collect();
        require(slots.windows(2).all(|pair| pair[0] < pair[1]), "two slots are at one offset")?;
        require(self.first_temp < slots[0].min(0), "`first_temp` is not below the other slots")
    }
}

impl SoftwareStack {
    /// Resolves its names, and checks that it makes sense.
    pub(super) fn prepare(&mut self, setting: Setting<'_>) -> Checked {
        let Pages { table, count, active, .. } = &mut self.pages;
        [&mut self.sp, &mut self.fp, &mut self.ip, table, count, active]
            .into_iter()
            .chain(self.method.iter_mut().chain(&mut self.new_method))
            .chain(self.settled.iter_mut().flat_map(|settled| &mut settled.arguments))
            .try_for_each(|operand| operand.resolve(setting.symbols))?;
        (self.return_trampolines.iter_mut().chain(&mut self.interpreter))
            .chain(self.settled.iter_mut().map(|settled| &mut settled.pc))
            .try_for_each(|name| name.resolve(setting.symbols))?;
        require(self.pages.stride > 0, "the pages' `stride` is 0")?;
        require(
            self.last_argument > self.caller_fp.max(self.caller_ip).max(0),
            "`last_argument` is not above the fp and the links to the caller",
        )?;
        at_most(MOST_KINDS, "`kinds`", self.kinds.len())?;
        at_most(MOST_SEARCHED, "`settled` instructions", self.settled.len())?;
        at_most(MOST_SEARCHED, "`return_trampolines`", self.return_trampolines.len())?;
        let has_zone = |kind: &FrameLayout| {
            kind.machine_code && matches!(kind.when, Some(KindTest::PointsInto { .. }))
        };
        require(
            self.machine_code.as_ref().is_none_or(|code| !code.in_interpreter_frame)
                || self.interpreter.is_some() && self.kinds.iter().any(has_zone),
            "`in_interpreter_frame` needs an `interpreter`, and machine code that `points_into` a zone",
        )?;
        let (_, tested) = self.kinds.split_last().ok_or(Fault::Inconsistent("`kinds` is empty"))?;
        require(
            tested.iter().all(|kind| kind.when.is_some()),
            "only the last kind may lack `when`",
        )?;
        self.kinds.iter_mut().try_for_each(|kind| {
            let prepared = kind.prepare(self.machine_code.is_some(), setting);
            prepared.map_err(|error| error.within(Entry::Named("kind", kind.name.clone())))
        })
    }
}
