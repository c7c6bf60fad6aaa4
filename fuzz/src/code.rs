//! The targets whose input is machine code.

use sparcwalk::executable::{Image, Permissions, Segment};
use sparcwalk::frames::dump::{FrameValues, SourceInfo, SourceLine, SourceScope};
use sparcwalk::frames::{Addr, Target};
use sparcwalk::isa::{Arch, decode, disassemble};
use sparcwalk::simulator::{BufferConsole, Config, Engine, Stop, Until, WindowCount};
use sparcwalk::{Program, SessionOptions};

use crate::bench::{Bench, MAX_STEPS, dump};

/// Where the assembler puts code, so that a seed's own addresses hold.
const START: Addr = Addr(0x10000);

pub fn seeds(bench: &Bench) -> Vec<Vec<u8>> {
    let names = ["windows", "shapes", "validity"].map(|topic| format!("scenarios/{topic}"));
    let programs = names.iter().flat_map(|folder| bench.names(folder, ".s"));
    let images = programs.filter_map(|name| Some(bench.load(bench.path(name))?.image));
    let seed = |image: Image| {
        let arch = Arch::ALL.iter().position(|arch| *arch == image.arch).unwrap_or_default();
        [&[arch as u8, 1, 0, 0], &image.segments[0].bytes[..]].concat()
    };
    images.map(seed).collect()
}

/// The first word chooses the architecture, the windows and the length of a lap.
fn image_of(input: &[u8]) -> Option<(Image, WindowCount, u64)> {
    let ([arch, windows, lap, _], code) = input.split_first_chunk()?;
    let permissions = Permissions { read: true, write: true, execute: true };
    let size = code.len() as u64 + (128 << 10);
    let image = Image {
        arch: Arch::ALL[usize::from(*arch) % Arch::ALL.len()],
        entry: START,
        segments: vec![Segment { address: START, bytes: code.to_vec(), size, permissions }],
        symbols: Vec::new(),
        elf: None,
    };
    Some((image, WindowCount::new(3 + windows % 30)?, 17 + u64::from(*lap)))
}

pub fn decoder(_: &Bench, input: &[u8]) -> bool {
    let words = input.as_chunks().0.iter().map(|word| u32::from_be_bytes(*word));
    let pairs = words.flat_map(|word| Arch::ALL.map(|arch| (word, arch)));
    let decodes = |(word, arch): &(u32, Arch)| {
        assert!(!disassemble(*word, u64::from(*word) << 32, *arch).is_empty());
        decode(*word, *arch).inspect(|insn| assert_eq!(insn.word(), *word)).is_some()
    };
    pairs.filter(decodes).count() > 0
}

/// Every engine must agree at every stop. A fault is stepped over, so that all the code runs.
pub fn engines(_: &Bench, input: &[u8]) -> bool {
    let Some((image, windows, lap)) = image_of(input) else { return false };
    let config = Config { windows, track_truth: true, ..Config::default() };
    let Ok(start) = sparcwalk::linux::start(&image, &config) else { return false };
    let mut machines = [Engine::Interpreter, Engine::EagerJit].map(|engine| {
        let mut machine = start.clone();
        machine.set_engine(engine).expect("a host with the JIT");
        machine
    });
    for last in (lap..MAX_STEPS).step_by(lap as usize).take(40) {
        let until = Until { step: Some(last), ..Until::default() };
        let stops = machines.each_mut().map(|it| it.run(&mut BufferConsole::default(), &until));
        assert_eq!((stops[1], machines[1].difference_from(&machines[0])), (stops[0], None));
        if let Stop::Fault(_) = stops[0] {
            let next = machines[0].thread().npc();
            machines.iter_mut().for_each(|machine| machine.set_pc(next, next.plus(4)));
        }
    }
    true
}

struct NoSource;

impl SourceInfo for NoSource {
    fn line(&self, _: Addr) -> Option<SourceLine> {
        None
    }

    fn scopes(&self, _: Addr, _: &dyn FrameValues) -> Vec<SourceScope> {
        Vec::new()
    }
}

/// Walks whatever stacks the code makes.
pub fn walker(_: &Bench, input: &[u8]) -> bool {
    let Some((image, windows, lap)) = image_of(input) else { return false };
    let program = Program::from_image("input".into(), image, Box::new(NoSource));
    let options = SessionOptions { windows, ..SessionOptions::default() };
    dump(&program, options, format!("step:{}", lap - 17).parse().ok()).is_some()
}
