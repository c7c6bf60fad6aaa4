//! Runs the interpreter and the JIT side by side, and compares them at random stops.

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use sparcwalk_simulator::{BufferConsole, Engine, Machine, Stop, Until};
use sparcwalk_walker::Target;

pub struct Race {
    /// The interpreter's, then the JIT's.
    pub machines: [Machine; 2],
    consoles: [BufferConsole; 2],
    /// Clones of both, which nothing that follows may change.
    checkpoints: [Machine; 2],
    /// The first clone changes how compiled code reaches memory.
    pub laps_without_clones: u64,
    rng: TestRng,
    pub until: Until,
    name: String,
}

impl Race {
    pub fn new(start: &Machine, engine: Engine, seed: u8, name: String) -> Race {
        let mut machines = [start.clone(), start.clone()];
        machines[0].set_engine(Engine::Interpreter).unwrap();
        machines[1].set_engine(engine).expect("the JIT starts");
        Race {
            checkpoints: machines.clone(),
            machines,
            laps_without_clones: 150 * u64::from(seed % 3),
            consoles: Default::default(),
            rng: TestRng::from_seed(RngAlgorithm::XorShift, &[seed | 0x80; 16]),
            until: Until::default(),
            name: format!("{name}, {engine:?}, seed {seed}"),
        }
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.rng.next_u64() % limit
    }

    /// Runs both for up to `most` instructions.
    pub fn lap(&mut self, most: u64) -> Stop {
        let (from, pc) = (self.machines[0].stats().instructions, self.machines[0].thread().pc());
        self.until.step = Some(from + 1 + self.below(most));
        let stops = [0, 1].map(|n| self.machines[n].run(&mut self.consoles[n], &self.until));
        let [reference, compiled] = &self.machines;
        let (to, end) = (reference.stats().instructions, reference.thread().pc());
        let place = || format!("{}, from step {from} at {pc} to {to} at {end}", self.name);
        assert_eq!(compiled.difference_from(reference), None, "{}", place());
        assert_eq!((stops[1], &self.consoles[1]), (stops[0], &self.consoles[0]), "{}", place());
        self.laps_without_clones = self.laps_without_clones.saturating_sub(1);
        if self.below(16) == 0 && self.laps_without_clones == 0 {
            let [reference, compiled] =
                std::mem::replace(&mut self.checkpoints, self.machines.clone());
            assert_eq!(compiled.difference_from(&reference), None, "a clone, {}", self.name);
        }
        stops[0]
    }

    /// Runs both to the end, and checks that compiled code did at least this share of the work.
    pub fn finish(mut self, longest_lap: u64, least_percent: u64) -> Stop {
        let stop = loop {
            match self.lap(longest_lap) {
                Stop::StepReached => {}
                stop => break stop,
            }
        };
        let machine = &self.machines[1];
        let percent = 100 * machine.compiled_instructions() / machine.stats().instructions;
        assert!(percent >= least_percent, "{}: only {percent}% was compiled", self.name);
        stop
    }
}
