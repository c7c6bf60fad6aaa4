//! The interrupt with which a rerun is disturbed.

use sparcwalk_leon::Board;
use sparcwalk_simulator::{BufferConsole, Machine, TrueStack};

use super::error::PerturbError;

/// The highest level that a kernel can mask.
const HIGHEST_LEVEL: u8 = 14;
/// A kernel has this many steps to take an interrupt and be done with it.
const PATIENCE: u64 = 200_000;

#[derive(Clone, Copy)]
pub(super) enum Interrupt {
    /// A line of the board's controller, which the kernel may mask.
    Line(u8),
    /// A level that goes to the processor directly.
    Level(u8),
    Signal(u8),
    /// As [`Machine::preempt`].
    Preemption,
}

impl Interrupt {
    /// The highest interrupt that the kernel handles. `machines` are at the ends of the range.
    pub fn handled(machines: [&Machine; 2]) -> Option<Interrupt> {
        let levels = || (1..=HIGHEST_LEVEL).rev();
        let tries = machines.into_iter().flat_map(|machine| {
            let is_unmasked =
                |level: &u8| machine.environment::<Board>().is_some_and(|it| it.unmasks(*level));
            levels().filter(is_unmasked).map(move |level| (Interrupt::Line(level), machine))
        });
        let mut tries: Vec<_> = tries.collect();
        // A small kernel may leave the controller alone.
        if tries.is_empty() {
            tries.extend(levels().map(|level| (Interrupt::Level(level), machines[0])));
        }
        tries.into_iter().find(|(it, machine)| it.is_handled(machine)).map(|(it, _)| it)
    }

    pub fn level(self) -> Option<u8> {
        if let Interrupt::Line(level) | Interrupt::Level(level) = self { Some(level) } else { None }
    }

    /// Whether its handler returns or goes on with another task. One that prints is taken to
    /// complain of a spurious interrupt.
    fn is_handled(self, machine: &Machine) -> bool {
        let (mut machine, mut console) = (machine.clone(), BufferConsole::default());
        let handlers =
            |it: &Machine| it.hardware.thread.truth.as_ref().map_or(0, TrueStack::interruptions);
        let stack = |it: &Machine| it.hardware.thread.truth.as_ref().and_then(TrueStack::base);
        let trap_type = self.level().map(|level| 0x10 + level);
        let mut traps = machine.hardware.cpu.supervisor.traps_taken;
        let mut entered = None;
        if self.send(&mut machine).is_err() {
            return false;
        }
        for _ in 0..PATIENCE {
            let state = machine.hardware.cpu.supervisor;
            let is_new = std::mem::replace(&mut traps, state.traps_taken) != state.traps_taken;
            match entered {
                None if is_new && Some(state.trap_type) == trap_type => {
                    entered = Some((handlers(&machine), stack(&machine)));
                    console.stdout.clear();
                }
                Some((depth, base)) if handlers(&machine) < depth || stack(&machine) != base => {
                    return console.stdout.is_empty();
                }
                _ => {}
            }
            if machine.step(&mut console).is_some() {
                break;
            }
        }
        false
    }

    pub fn send(self, machine: &mut Machine) -> Result<(), PerturbError> {
        match self {
            Interrupt::Line(level) => {
                if let Some((board, hardware)) = machine.environment_mut::<Board>() {
                    board.raise_line(level, hardware);
                }
            }
            Interrupt::Level(level) => machine.interrupt(level)?,
            Interrupt::Signal(signal) if machine.send_signal(signal) => {}
            Interrupt::Signal(signal) => return Err(PerturbError::NoSignal(signal)),
            Interrupt::Preemption => machine.preempt(),
        }
        Ok(())
    }
}
