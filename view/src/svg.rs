//! Draws the stops of a dump for a slide: the ring of windows beside the stack.

use std::fmt::{self, Display, Formatter};

use sparcwalk_dumps::{Detail, Dump, FrameDump, Region, StopDump, VariableDump, WindowDump};
use sparcwalk_session::{Error, Run, StopAt, dump::dump_each};
use sparcwalk_simulator::Console;

use crate::{
    ring::{self, WindowStyle},
    windows::Windows,
};

const MARGIN: f64 = 20.0;
const STACK_LEFT: f64 = ring::WIDTH + MARGIN;
const STACK_WIDTH: f64 = 620.0;
const LINE: f64 = 20.0;
/// The characters that fit a line of the stack, a title, and a label of the ring.
const LINE_LENGTH: usize = 76;
const TITLE_LENGTH: usize = 100;
const LABEL_LENGTH: usize = 13;
/// How many frames are drawn, from the youngest, and how many lines for the parts of one.
const MOST_FRAMES: usize = 32;
const MOST_LINES: usize = 96;

/// A dump, whose [`Display`] form is an SVG file with one picture under another for its stops.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// What it shows.
    pub dump: Dump,
    windows: Vec<Windows>,
}

/// As [`sparcwalk_session::dump::dump_at`], for a drawing.
pub fn draw_at(
    run: &mut Run<'_>,
    stops: &[StopAt],
    detail: Detail,
    console: &mut dyn Console,
) -> Result<(Drawing, Option<Error>), Error> {
    let mut windows = Vec::new();
    let (dump, missed) = dump_each(run, stops, detail, console, |run| {
        windows.push(Windows::of(&run.machine.thread()));
    })?;
    Ok((Drawing { dump, windows }, missed))
}

/// Text as markup, cut to `length` characters.
fn markup(text: &str, length: usize) -> String {
    let is_cut = text.chars().count() > length;
    let kept = text.chars().take(length - usize::from(is_cut)).chain(is_cut.then_some('…'));
    let kept: String = kept.filter(|it| !matches!(it, '\u{fffe}' | '\u{ffff}')).collect();
    kept.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Elements, laid out downwards.
#[derive(Default)]
struct Canvas {
    elements: String,
    y: f64,
}

impl Canvas {
    fn text(&mut self, class: &str, x: f64, text: &str, length: usize) {
        let (y, text) = (self.y + 14.5, markup(text, length));
        self.elements += &format!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{text}</text>\n");
        self.y += LINE;
    }

    /// A box of the stack around some lines.
    fn boxed(&mut self, class: &str, lines: &[String]) {
        let (y, height) = (self.y, LINE * lines.len().min(MOST_LINES + 1) as f64);
        self.elements += &format!(
            "<rect class=\"box {class}\" x=\"{STACK_LEFT}\" y=\"{y}\" width=\"{STACK_WIDTH}\" height=\"{height}\"/>\n"
        );
        let more =
            (lines.len() > MOST_LINES).then(|| format!("and {} more", lines.len() - MOST_LINES));
        for line in lines.iter().take(MOST_LINES).chain(&more) {
            // Many programs that import SVG collapse plain spaces.
            let line = line.replace(' ', "\u{a0}");
            self.text(&format!("line in-{class}"), STACK_LEFT + 8.0, &line, LINE_LENGTH);
        }
    }

    fn stop(&mut self, stop: &StopDump, windows: &Windows) {
        let before = stop.instruction.as_ref().map_or(String::new(), |it| format!(", before {it}"));
        let title = format!("{}: step {}{before}", stop.at, stop.step);
        self.text("title", MARGIN, &title, TITLE_LENGTH);
        if let Some(fault) = &stop.fault {
            self.text("wrong", MARGIN, &format!("Fault: {fault}"), TITLE_LENGTH);
        }
        self.y += LINE / 2.0;
        let ring_end = self.y + ring::HEIGHT;
        self.ring(&stop.stack.frames, windows);
        for (index, frame) in stop.stack.frames.iter().enumerate().take(MOST_FRAMES) {
            self.frame(index, frame);
            for broken in stop.stack.violations.iter().filter(|it| it.frame == index) {
                self.boxed("broken", &[format!("{}: {}", broken.rule, broken.message)]);
            }
            self.y += 6.0;
        }
        if let hidden @ 1.. = stop.stack.frames.len().saturating_sub(MOST_FRAMES) {
            self.boxed("plain", &[format!("and {hidden} older frames")]);
        }
        if stop.stack.end != "root" {
            self.boxed("broken", &[format!("The walk ends early: {}", stop.stack.end_message)]);
        }
        self.y = self.y.max(ring_end) + MARGIN;
    }

    fn ring(&mut self, frames: &[FrameDump], windows: &Windows) {
        let is_crowded = windows.count > ring::MOST_WITH_WORDS;
        let style = |number: u8| {
            let users = frames.iter().enumerate();
            let users = users.filter(|(_, frame)| frame.window == WindowDump::Live { number });
            let owner = users.min_by_key(|(_, frame)| frame.shares_window);
            let is_invalid = windows.invalid.contains(&number);
            let state = match windows.live.iter().position(|live| *live == number) {
                Some(0) => "current",
                Some(_) => "live",
                None if is_invalid => "invalid",
                None => "free",
            };
            let label = match owner {
                _ if is_invalid => if is_crowded { "✕" } else { "invalid" }.to_owned(),
                Some((index, _)) if is_crowded => format!("#{index}"),
                Some((index, frame)) => title(index, frame),
                None => String::new(),
            };
            WindowStyle { state, label: markup(&label, LABEL_LENGTH) }
        };
        let styles: Vec<WindowStyle> = (0..windows.count).map(style).collect();
        let ring = ring::ring(&styles, windows.counts_up, &format!("CWP {}", windows.live[0]));
        let (x, y) = (ring::WIDTH / 2.0 + MARGIN / 2.0, self.y + ring::HEIGHT / 2.0);
        self.elements +=
            &format!("<g class=\"ring\" transform=\"translate({x} {y})\">{ring}</g>\n");
    }

    fn frame(&mut self, index: usize, frame: &FrameDump) {
        let (class, window) = match frame.window {
            WindowDump::Live { number } if frame.shares_window => {
                ("live", format!("shares window {number}"))
            }
            WindowDump::Live { number } => ("live", format!("in window {number}")),
            WindowDump::Spilled { .. } => ("spilled", "spilled".to_owned()),
            WindowDump::Missing => ("plain", "window not captured".to_owned()),
        };
        let title = title(index, frame);
        let is_deoptimized = frame.managed.as_ref().is_some_and(|it| it.deoptimized);
        let deoptimized = if is_deoptimized { ", deoptimized" } else { "" };
        let heading = format!("{title}: {}{deoptimized}, {window}, sp {}", frame.kind, frame.sp);
        self.boxed(class, &[heading]);
        frame.layout.iter().for_each(|region| self.region(frame, region));
        let inlined = frame.inlined.iter().flat_map(|scope| {
            let variables = scope.variables.iter().map(|it| format!("  {}", variable(it)));
            [format!("inlined {}", scope.function)].into_iter().chain(variables)
        });
        let roots = frame.managed.iter().flat_map(|it| it.roots.iter().flatten());
        let roots = roots.map(|root| format!("root {} = {}", root.place, root.value));
        let lines: Vec<_> =
            inlined.chain(frame.variables.iter().map(variable)).chain(roots).collect();
        if !lines.is_empty() {
            self.boxed("values", &lines);
        }
    }

    fn region(&mut self, frame: &FrameDump, region: &Region) {
        let is_stale = frame.is_stale(region);
        let stale = if is_stale { " (stale)" } else { "" };
        let heading =
            format!("%sp+{:<5} {}, {} bytes{stale}", region.offset, region.name, region.size);
        let span = region.offset..region.offset + region.size;
        let slots =
            frame.slots.iter().filter(|it| span.contains(&it.address.0.wrapping_sub(frame.sp.0)));
        let slots = slots.map(|slot| {
            let run =
                if slot.count > 1 { format!(" ({} words)", slot.count) } else { String::new() };
            format!("  {:<10} {:>18}  {}{run}", slot.place, slot.value, slot.name)
        });
        let lines: Vec<String> = [heading].into_iter().chain(slots).collect();
        self.boxed(if is_stale { "stale" } else { "plain" }, &lines);
    }
}

fn title(index: usize, frame: &FrameDump) -> String {
    format!("#{index} {}", frame.function.as_deref().unwrap_or("??"))
}

fn variable(variable: &VariableDump) -> String {
    let value = variable.value.as_deref().unwrap_or("?");
    format!("{} = {value}  ({})", variable.name, variable.whereabouts())
}

impl Display for Drawing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut canvas = Canvas { y: MARGIN, ..Canvas::default() };
        self.dump.stops.iter().zip(&self.windows).for_each(|(stop, ring)| canvas.stop(stop, ring));
        let (width, height) = (STACK_LEFT + STACK_WIDTH + MARGIN, canvas.y);
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>Register windows and stack frames</title>
<style>
{}</style>
{}<rect width="{width}" height="{height}" fill="white"/>
{}</svg>"#,
            include_str!("drawing.css"),
            ring::HATCH,
            canvas.elements
        )
    }
}
