//! The `monitor` commands.

use std::convert::Infallible;

use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd};
use sparcwalk_dumps::Detail;
use sparcwalk_isa::{Abi, Reg};
use sparcwalk_session::dump::dump_now;
use sparcwalk_walker::{Target, printable};

use super::{memory::live_windows, stub::Stub};

const HELP: &str = "\
monitor frames        every frame, with its layout, registers and variables
monitor frames slots  the same, with every word of each frame
monitor windows       the live register windows, and the spills and fills so far
monitor check         the rules that the stack breaks now, and the violations so far
monitor help          this list
";

impl Stub<'_, '_> {
    fn frames(&mut self, detail: Detail) -> String {
        dump_now(self.timeline.run, "here".to_owned(), detail).to_string()
    }

    fn windows(&self) -> String {
        let (run, mut text) = (&self.timeline.run, String::new());
        for thread in run.machine.threads() {
            let windows: Vec<_> = live_windows(thread).collect();
            let (live, all) = (windows.len(), thread.window_count().unwrap_or_default());
            text += &format!("Thread {}: {live} of {all} windows are live\n", thread.id());
            for window in windows {
                let link =
                    Abi::of(thread.arch()).address(thread.window_register(window.id, Reg::I7));
                let caller = run.symbols().name_or_address(link);
                text += &format!("  {}: save area {}, %i7 {caller}\n", window.id, window.sp);
            }
        }
        let stats = run.stats();
        let (step, spills, fills) = (stats.instructions, stats.spills, stats.fills);
        text + &format!("Step {step}: {spills} spills, {fills} fills\n")
    }

    fn check(&mut self) -> String {
        let dump = dump_now(self.timeline.run, String::new(), Detail::Compact);
        let mut text = String::new();
        for stack in [dump.stack].into_iter().chain(dump.other_threads) {
            let (thread, frames) = (stack.title(), stack.frames.len());
            text += &match stack.end.as_str() {
                "root" if stack.violations.is_empty() => {
                    format!("Thread {thread}: {frames} frames, and no rule is broken\n")
                }
                "root" => format!("Thread {thread}: {frames} frames\n"),
                _ => format!("Thread {thread}: the walk ends early: {}\n", stack.end_message),
            };
            for found in stack.violations {
                text += &format!("  #{} {}: {}\n", found.frame, found.rule, found.message);
            }
        }
        format!("{text}\nSo far:\n{}", self.timeline.check_history())
    }
}

impl MonitorCmd for Stub<'_, '_> {
    fn handle_monitor_cmd(
        &mut self,
        command: &[u8],
        mut output: ConsoleOutput<'_>,
    ) -> Result<(), Infallible> {
        let command = String::from_utf8_lossy(command);
        let text = match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["frames"] => self.frames(Detail::Compact),
            ["frames", "slots"] => self.frames(Detail::Slots),
            ["windows"] => self.windows(),
            ["check"] => self.check(),
            ["help"] | [] => HELP.to_owned(),
            _ => format!("There is no command `{}`.\n{HELP}", printable(&command)),
        };
        for line in anstream::adapter::strip_str(&text).to_string().lines() {
            output.write_raw((printable(line) + "\n").as_bytes());
            output.flush();
        }
        Ok(())
    }
}
