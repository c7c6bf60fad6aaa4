//! The outline of a VM's software stacks. A process is compared as a thread is.

use super::{Extras, normalise::name_of, outline::Line};
use crate::{ProcessDump, SoftwareDump, SoftwareFrameDump};

pub(super) fn lines(dump: &SoftwareDump, extras: &Extras) -> Vec<Line> {
    let mut lines: Vec<Line> = dump.processes.iter().map(|it| process(it, extras)).collect();
    lines.extend((!dump.settled).then(|| Line::new("software stack", "not settled")));
    lines.extend(dump.shortfall.iter().map(|cause| Line::new("note", cause)));
    lines
}

fn process(process: &ProcessDump, extras: &Extras) -> Line {
    let mut frames: Vec<Line> = process.frames.iter().map(|it| frame(it, extras)).collect();
    for violation in &process.violations {
        if let Some(frame) = frames.get_mut(violation.frame) {
            frame.details.push(Line::new("violation", violation.rule));
        }
    }
    let mut details = vec![Line::new("status", process.state.name())];
    details.extend(process.priority.map(|priority| Line::new("priority", priority)));
    details.extend(process.waits_on.iter().map(|list| Line::new("waits on", list)));
    details.extend(frames);
    details.push(Line::new("end", &process.end));
    Line::new("process", &process.name).with(details)
}

fn frame(frame: &SoftwareFrameDump, extras: &Extras) -> Line {
    let mut details: Vec<Line> = frame.bci.iter().map(|bci| Line::new("bci", bci)).collect();
    // The links and flags are addresses and bits, which say nothing that the rest does not.
    for slot in frame.slots.iter().filter(|slot| slot.meaning.is_some() && slot.name != "method") {
        let place = slot.word.map_or("context".to_owned(), |word| format!("fp{word:+}"));
        let value = slot.meaning.iter().filter(|_| extras.values).map(|it| Line::new("value", it));
        details
            .push(Line::new(format_args!("variable {}", slot.name), place).with(value.collect()));
    }
    let size = frame.size.map_or(String::new(), |size| format!(", {size} bytes"));
    let name = name_of(&frame.function);
    Line::new(format_args!("frame {name}"), format_args!("{}{size}", frame.kind)).with(details)
}
