//! Pairs stops and threads, and compares their stacks.

use indexmap::IndexMap;

use super::{
    Change, ChangeKind, Outline,
    align::{Aligned, in_order},
    change::Findings,
    facts::{compare_facts, note_unpaired},
    frames::compare_frames,
    functions::{Names, function_of, inlined_in, is_inlined_copy},
    outline::{Line, TASK},
    stack_use::{STACK_USE, compare_stack_use},
};

impl Outline {
    /// What differs in `new`. It is empty only if the two have the same frames and facts.
    pub fn changes(&self, new: &Outline) -> Vec<Change> {
        let mut findings = Findings::default();
        let [(old_stops, old_facts), (new_stops, new_facts)] =
            [self, new].map(|side| split(&side.lines, |line| line.subject == "stop"));
        compare_facts(&mut findings, "", old_facts, new_facts);
        let names = Names::of(&self.lines, &new.lines);
        let stops = Aligned::new(old_stops, new_stops)
            .by_key(|stop| is_named(stop).then_some(&stop.fact))
            .by_key(|stop| stop.details.first().map(|it| function_of(it).unwrap_or(&it.subject)))
            .by_key(|stop| {
                // The function that it names may have been renamed.
                let (first, older) = stop.details.split_first()?;
                let callers: Vec<&str> = older.iter().filter_map(function_of).collect();
                names.is_one_sided(first).then_some((&first.fact, callers))
            })
            .by_key(|stop| (!is_named(stop)).then_some(()));
        note_unpaired(&mut findings, "", &stops.gone, &stops.added);
        for (old, new) in stops.pairs {
            if old.fact == STACK_USE && new.fact == STACK_USE {
                compare_stack_use(&mut findings, old, new);
            } else {
                compare_stacks(&mut findings, &names, &new.fact, old, new);
            }
        }
        findings.into_changes()
    }
}

fn split(lines: &[Line], test: impl Fn(&Line) -> bool) -> (Vec<&Line>, Vec<&Line>) {
    lines.iter().partition(|line| test(line))
}

/// Whether a stop keeps its name when code moves, as an address, a step or a line does not.
fn is_named(stop: &Line) -> bool {
    let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    !stop.fact.split([':', '+']).any(is_number)
}

/// The lines under a stop, a thread or a process.
struct Stack<'a> {
    frames: Vec<&'a Line>,
    functions: Vec<&'a str>,
    threads: Vec<&'a Line>,
    facts: Vec<&'a Line>,
    end: &'a str,
}

impl<'a> Stack<'a> {
    fn of(heading: &'a Line) -> Stack<'a> {
        let (frames, rest) = split(&heading.details, |line| line.name_as("frame").is_some());
        let rest = rest.into_iter().filter(|line| line.subject != "end");
        let (threads, facts) =
            rest.partition(|line| matches!(&*line.subject, "thread" | "process" | TASK));
        let functions = frames.iter().filter_map(|frame| function_of(frame)).collect();
        Stack { frames, functions, threads, facts, end: heading.detail("end").unwrap_or("unknown") }
    }
}

fn compare_stacks(findings: &mut Findings, names: &Names<'_>, stop: &str, old: &Line, new: &Line) {
    let (mut old, mut new) = (Stack::of(old), Stack::of(new));
    findings.stop = Some(stop.to_owned());
    let mut pairs = in_order(&old.functions, &new.functions);
    names.pair_renamed(&old.frames, &new.frames, &mut pairs);
    let ends_differ = old.end != new.end;
    if ends_differ {
        let (now, before) = (new.frames.len(), old.frames.len());
        let message = format!(
            "ends with {} after {now} frames; it ended with {} after {before}",
            new.end, old.end
        );
        findings.function = None;
        findings.add(Change::new(ChangeKind::Changed, "walk", message));
        // The frames that one walk did not reach have neither come nor gone.
        let (last_old, last_new) = pairs.last().map_or((0, 0), |(old, new)| (old + 1, new + 1));
        if last_old == before || last_new == now {
            old.functions.truncate(last_old);
            new.functions.truncate(last_new);
        }
    }
    note_frames(findings, ChangeKind::Gone, &old.functions, pairs.iter().copied(), &new);
    let turned = pairs.iter().map(|(old, new)| (*new, *old));
    note_frames(findings, ChangeKind::Added, &new.functions, turned, &old);
    let mut younger = (0, 0);
    for (index, (at_old, at_new)) in pairs.iter().copied().enumerate() {
        let (old_frame, new_frame) = (old.frames[at_old], new.frames[at_new]);
        if old_frame != new_frame {
            let (old_name, new_name) = (old.functions[at_old], new.functions[at_new]);
            findings.function = Some(new_name.to_owned());
            if old_name != new_name {
                let message = format!("was renamed from {old_name}");
                findings.add(Change::new(ChangeKind::Renamed, "function", message));
            }
            let callees =
                [&old.functions[younger.0..at_old], &new.functions[younger.1..at_new]].concat();
            let is_cut_short = ends_differ && index + 1 == pairs.len();
            compare_frames(findings, old_frame, new_frame, is_cut_short, &callees);
        }
        // A `.part` is called from an inlined copy of its beginning.
        let is_clone = |frame: &Line| function_of(frame) != frame.name_as("frame");
        let skip = usize::from(!is_clone(old_frame) && !is_clone(new_frame));
        younger = (at_old + skip, at_new + skip);
    }

    findings.function = None;
    compare_facts(findings, "", old.facts, new.facts);
    let threads = Aligned::new(old.threads, new.threads)
        .by_key(|thread| Some((&thread.subject, &thread.fact)));
    note_unpaired(findings, "", &threads.gone, &threads.added);
    for (old, new) in threads.pairs {
        let stop = format!("{stop} in {} {}", new.subject, new.fact);
        compare_stacks(findings, names, &stop, old, new);
    }
}

/// Reports the frames of one side that have no partner, a line for each function. Each of `pairs`
/// is a place in `functions`, and one on the `other` side.
fn note_frames(
    findings: &mut Findings,
    kind: ChangeKind,
    functions: &[&str],
    pairs: impl Iterator<Item = (usize, usize)>,
    other: &Stack<'_>,
) {
    let (mut pairs, mut counts) = (pairs.peekable(), IndexMap::<_, usize>::new());
    for (index, function) in functions.iter().enumerate() {
        if pairs.next_if(|pair| pair.0 == index).is_none() {
            let holds_copy =
                |at: &usize| inlined_in(other.frames[*at]).any(|it| is_inlined_copy(it, function));
            let host = pairs.peek().map(|pair| pair.1).filter(holds_copy);
            *counts
                .entry((function, host.and_then(|at| function_of(other.frames[at]))))
                .or_default() += 1;
        }
    }
    let (fate, inlining) = match kind {
        ChangeKind::Added => ("new", "no longer"),
        _ => ("gone", "now"),
    };
    for ((function, host), count) in counts {
        findings.function = Some((*function).to_owned());
        findings.add(match (host, count) {
            (Some(host), _) => {
                let message = format!("is {inlining} inlined in {host}");
                Change::new(ChangeKind::Changed, "function", message)
            }
            (None, 1) => Change::new(kind, "frame", format!("is {fate}")),
            (None, _) => Change::new(kind, format!("{count} frames"), format!("are {fate}")),
        });
    }
}
