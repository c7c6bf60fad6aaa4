//! The registers of a captured thread, as the file spells them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sparcwalk_isa::{Addr, Arch, FloatReg, Hex, Reg};
use sparcwalk_simulator::{
    AnyRegister, CaptureError, KnownRegisters, ThreadState, ThreadView, WindowCount,
};
use sparcwalk_walker::{Stack, Target, WindowId};

use super::{error::BadCapture, memory::parse_words};
use crate::stopped::WindowRing;

const SUPERVISOR_REGISTERS: [&str; 3] = ["%psr", "%wim", "%tbr"];
const UNKNOWN: &str = "?";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct CapturedThread {
    /// Its number, counted from 1.
    id: u32,
    /// The instruction about to execute.
    pub pc: Addr,
    /// The one after it: a branch's target when `pc` is its delay slot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    npc: Option<Addr>,
    /// It is from a crash: a register that is left out, or `?` in a window, is unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    /// The current window of such a thread is in its save area, and its number is not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    flushed: bool,
    /// The globals, the outs, `%f0` to `%f63`, `%ccr`, `%y`, `%asi`, `%fprs`, `%fsr` and `%gsr`;
    /// those left out are zero. On bare metal also `%psr`, `%wim` and `%tbr`.
    registers: IndexMap<String, Hex>,
    /// Every window, by CWP value.
    windows: Vec<Window>,
    /// The lowest usable address of its stack.
    stack_limit: Addr,
    /// The base of its stack.
    stack_base: Addr,
    /// The true sp with which it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stack_origin: Option<Addr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Window {
    state: WindowState,
    /// Eight hex numbers.
    locals: String,
    /// Eight hex numbers.
    ins: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum WindowState {
    /// Instructions use it.
    Current,
    /// It holds an older frame, whose save area is stale.
    Live,
    /// It holds no frame.
    Free,
}

impl CapturedThread {
    pub fn of(view: &ThreadView<'_>) -> CapturedThread {
        let state = view.state();
        let integers = Reg::all().map(|reg| reg.to_string()).zip(state.globals_and_outs);
        let floats = (0..64).map(FloatReg::new);
        let floats = floats.map(|reg| (reg.to_string(), state.fpu.word(reg).into()));
        let special = [
            ("%ccr", state.ccr.into()),
            ("%y", state.y.into()),
            ("%asi", state.asi.into()),
            ("%fprs", state.fprs.into()),
            ("%fsr", state.fpu.fsr()),
            ("%gsr", state.fpu.gsr()),
        ];
        let supervisor =
            SUPERVISOR_REGISTERS.into_iter().zip(state.supervisor.into_iter().flatten());
        let registers = (integers.chain(floats))
            .chain(special.map(|(name, value)| (name.to_owned(), value)))
            .filter(|(name, value)| match register_named(name, state.current) {
                _ if state.known.is_none() => *value != 0,
                register => register.is_some_and(|it| view.knows(it)),
            })
            .chain(supervisor.map(|(name, value)| (name.to_owned(), value.into())))
            .map(|(name, value)| (name, Hex(value)));
        let live: Vec<WindowId> = (0..).map_while(|depth| view.live_window(depth)).collect();
        let words = |id, values: &[u64], first: u8| {
            let word = |(n, value)| match view.knows(AnyRegister::Integer(id, Reg::new(n))) {
                true => format!("{value:x}"),
                false => UNKNOWN.to_owned(),
            };
            (first..).zip(values).map(word).collect::<Vec<_>>().join(" ")
        };
        let window = |(id, values): (WindowId, &[u64; 16])| Window {
            state: match live.iter().position(|window| *window == id) {
                _ if id == state.current => WindowState::Current,
                Some(_) => WindowState::Live,
                None => WindowState::Free,
            },
            locals: words(id, &values[..8], 16),
            ins: words(id, &values[8..], 24),
        };
        CapturedThread {
            id: state.id,
            pc: state.pc,
            npc: view.knows(AnyRegister::Npc).then_some(state.npc),
            partial: state.known.is_some(),
            flushed: state.known.as_ref().is_some_and(|known| known.is_flushed),
            registers: registers.collect(),
            windows: (0..).map(WindowId).zip(&state.windows).map(window).collect(),
            stack_limit: state.stack.range.start,
            stack_base: state.stack.range.end,
            stack_origin: state.stack.origin,
        }
    }

    pub fn state(&self, arch: Arch) -> Result<ThreadState, BadCapture> {
        let cwp = self.windows.iter().position(|window| window.state == WindowState::Current);
        let cwp = cwp.ok_or(BadCapture::NoCurrentWindow)? as u8;
        let count = u8::try_from(self.windows.len()).ok().and_then(WindowCount::new);
        let count = count.ok_or(CaptureError("a register file has 3 to 32 windows"))?;
        let (ring, current) = (WindowRing { arch, count }, WindowId(cwp));
        let restorable = self.older_live_windows(ring, cwp)?;
        let mut list = Vec::from_iter(self.npc.map(|_| AnyRegister::Npc));
        list.extend(self.registers.keys().filter_map(|name| register_named(name, current)));
        for (id, window) in (0..).map(WindowId).zip(&self.windows) {
            let words = window.locals.split_whitespace().chain(window.ins.split_whitespace());
            let known = Reg::windowed().zip(words).filter(|(_, word)| *word != UNKNOWN);
            list.extend(known.map(|(reg, _)| AnyRegister::Integer(id, reg)));
        }
        let npc = self.npc.or(self.partial.then_some(self.pc.plus(4))).ok_or(BadCapture::NoNpc)?;
        let contents = |window: &Window| {
            let parse = |text: &str| match self.partial {
                true => parse_words(&text.replace(UNKNOWN, "0")),
                false => parse_words(text),
            };
            let halves = [parse(&window.locals)?, parse(&window.ins)?];
            let all = halves.concat().try_into().ok().filter(|_| halves[0].len() == 8);
            all.ok_or(BadCapture::WindowSize)
        };
        let mut state = ThreadState {
            id: self.id,
            npc,
            windows: self.windows.iter().map(contents).collect::<Result<_, _>>()?,
            restorable,
            stack: Stack { range: self.stack_limit..self.stack_base, origin: self.stack_origin },
            known: self.partial.then_some(KnownRegisters { list, is_flushed: self.flushed }),
            ..ring.blank_thread(self.pc, cwp)
        };
        for (name, Hex(value)) in &self.registers {
            set(&mut state, name, *value, arch)
                .ok_or_else(|| BadCapture::Register(name.clone(), *value))?;
        }
        Ok(state)
    }

    fn older_live_windows(&self, ring: WindowRing, cwp: u8) -> Result<u8, BadCapture> {
        let state = |depth| self.windows[usize::from(ring.older(cwp, depth))].state;
        let older = (1..ring.count.get()).map(state);
        let live = older.clone().take_while(|state| *state == WindowState::Live).count();
        if older.skip(live).any(|state| state != WindowState::Free) {
            return Err(BadCapture::WindowOrder);
        }
        Ok(live as u8)
    }
}

fn set(state: &mut ThreadState, name: &str, value: u64, arch: Arch) -> Option<()> {
    let supervisor = SUPERVISOR_REGISTERS.iter().position(|known| *known == name);
    match (name, supervisor, name.parse::<Reg>()) {
        ("%ccr", ..) => state.ccr = value.try_into().ok()?,
        ("%y", ..) => state.y = value.try_into().ok()?,
        ("%asi", ..) => state.asi = value.try_into().ok()?,
        ("%fprs", ..) => state.fprs = value.try_into().ok()?,
        ("%fsr", ..) => state.fpu.load_fsr(value, arch.has_v9_cpu()),
        ("%gsr", ..) => state.fpu.set_gsr(value),
        (_, Some(n), _) => state.supervisor.get_or_insert_default()[n] = value.try_into().ok()?,
        (.., Ok(reg)) => *state.globals_and_outs.get_mut(reg.number())? = value,
        _ => state.fpu.set_word(name.parse().ok()?, value.try_into().ok()?),
    }
    Some(())
}

fn register_named(name: &str, current: WindowId) -> Option<AnyRegister> {
    use AnyRegister::*;
    let special =
        [("%ccr", Ccr), ("%y", Y), ("%fsr", Fsr), ("%psr", Psr), ("%wim", Wim), ("%tbr", Tbr)];
    (special.iter().find(|it| it.0 == name).map(|it| it.1))
        .or_else(|| name.parse().ok().map(|reg| Integer(current, reg)))
        .or_else(|| name.parse().ok().map(Float))
}
