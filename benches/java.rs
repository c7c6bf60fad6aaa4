//! The managed runtime's two figures: what compiling saves, and what a nursery collection costs.

use std::{path::Path, time::Instant};

use sparcwalk::runtime::{Options, Tier};
use sparcwalk::simulator::BufferConsole;
use sparcwalk::{Ending, Program, Session, SessionOptions, frames::dump::Detail, isa::Arch};
use sparcwalk_oracles::{javac, sample};

const PROGRAMS: [&str; 3] = ["Speculation", "Trees", "Kernels"];
const ROUNDS: u64 = 200;

fn load(classes: &Path, name: &str, arch: Arch) -> Program {
    Program::load(&[classes.join(format!("{name}.class"))], Some(arch)).unwrap()
}

fn instructions(program: &Program, tier: Tier) -> u64 {
    let options =
        SessionOptions { java: Options { tier, ..Options::default() }, ..Default::default() };
    let mut session = Session::start(program, &options).unwrap();
    assert_eq!(session.finish(&mut BufferConsole::default()), Ending::Exited(0));
    session.stats().instructions
}

/// For each nursery collection: the cards scanned, the slots scanned, and a round's microseconds.
fn collection_cost(program: &Program, old_cards: u64, dirty_cards: u64) -> [f64; 3] {
    let arguments = [old_cards, dirty_cards, ROUNDS].map(|it| it.to_string().into_bytes()).into();
    let mut session =
        Session::start(program, &SessionOptions { arguments, ..Default::default() }).unwrap();
    let mut work_at = |stop: &str| {
        let console = &mut BufferConsole::default();
        assert!(
            session
                .dump_at(&[stop.parse().unwrap()], Detail::Compact, console)
                .unwrap()
                .1
                .is_none()
        );
        (session.vm().unwrap().collector_work(), Instant::now())
    };
    let ((before, start), (after, end)) = (work_at("Cards.begin"), work_at("Cards.end"));
    let collections = after.nursery_collections - before.nursery_collections;
    assert_eq!(collections, after.collections - before.collections);
    let totals = [
        after.cards_scanned - before.cards_scanned,
        after.slots_scanned - before.slots_scanned,
        (end - start).as_micros() as u64,
    ];
    totals.map(|total| total as f64 / collections as f64)
}

fn main() {
    let classes = tempfile::tempdir().unwrap();
    let sources = ["Speculation", "Trees", "unusual/Kernels", "unusual/Cards"];
    javac(&sources.map(|name| sample(&format!("java/{name}.java"))), classes.path(), &[]);

    println!(
        "| Program | Bits | Interpreted, million | Mixed: times fewer | Compiled: times fewer |"
    );
    println!("|---|---|---|---|---|");
    for (name, (arch, bits)) in
        PROGRAMS.iter().flat_map(|it| [(it, (Arch::V8, 32)), (it, (Arch::V9, 64))])
    {
        let program = load(classes.path(), name, arch);
        let [interpreted, mixed, compiled] = [Tier::Interpret, Tier::Mixed, Tier::Compile]
            .map(|tier| instructions(&program, tier) as f64);
        let (millions, mixed, compiled) =
            (interpreted / 1e6, interpreted / mixed, interpreted / compiled);
        println!("| `{name}` | {bits} | {millions:.0} | {mixed:.1} | {compiled:.1} |");
    }

    println!(
        "\n| Old heap | Dirty cards | Cards scanned | Slots scanned | Time, to the first row |"
    );
    println!("|---|---|---|---|---|");
    let (program, mut first) = (load(classes.path(), "Cards", Arch::V8), None);
    for (old, dirty) in [(40_000, 4_000), (400_000, 4_000), (40_000, 40_000), (400_000, 40_000)] {
        let [cards, slots, time] = collection_cost(&program, old, dirty);
        let (megabytes, ratio) = (old * 256 / 1_000_000, time / *first.get_or_insert(time));
        println!("| {megabytes} MB | {dirty} | {cards:.0} | {slots:.0} | {ratio:.2} |");
    }
}
