//! Runs the manual's commands, and looks for its sample outputs and the targets of its links.
//!
//! A `sh` block holds commands. A `console` block holds commands after `$`, with their output, and
//! a `text` block holds output of the commands before it. A line `...` stands for any others.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::project::{Project, Ran, repository};

const CRASH: &str =
    "echo 'int main() { return *(volatile int *)0; }' >crash.c; cc -g crash.c -o crash";

/// Makes the files that a page takes for granted. `block N` prints the page's Nth block.
const PRELUDES: &[(&str, &str)] = &[
    ("calls.md", "block 0 >wide.c"),
    ("captures.md", CRASH),
    ("crashes.md", CRASH),
    ("replay.md", "block 0 >report.txt"),
    ("ci.md", "block 0 >deep.c; rm -r scenarios snapshots"),
    ("conformance.md", "cc -O1 $samples/fib.c -o fib"),
    ("dumps.md", "cc -O2 -g $samples/shapes.c -o shapes"),
    ("java.md", "cp $samples/java/Speculation.java ."),
    (
        "linux.md",
        "echo 'int main() { __builtin_puts(\"hello\"); }' >hello.c; sparc64-linux-gnu-gcc hello.c -o hello",
    ),
    ("stack.md", "cc -O2 $samples/hungry.c -o hungry"),
    ("sweep.md", "cc -O2 -g -fasynchronous-unwind-tables $samples/shapes.c -o shapes"),
    (
        "teaching.md",
        "block 0 >square.m; cp scenarios/grading/* .; block 2 >sum.json; mkdir submissions; cp sum.s submissions/a.s; printf '.global sum\\nsum: retl\\nmov 42, %%o0\\n' >submissions/b.s",
    ),
    ("view.md", "cc -O1 $samples/fib.c -o fib"),
    ("your-own-vm.md", "block 0 >scenarios/first-vm/tiny.map.json"),
];

/// Synopses, installation, and what needs a second terminal and so has tests of its own.
const LEFT_OUT: [&str; 12] = [
    "PROGRAM",
    "[--",
    "cargo ",
    "sudo ",
    "scripts/",
    "git ",
    "~/",
    "qemu-",
    "--remote",
    "debug ",
    "gdb",
    if cfg!(feature = "unicorn") { "sudo " } else { "crosscheck" },
];

fn pages() -> Vec<PathBuf> {
    let docs =
        WalkDir::new(repository().join("docs")).into_iter().map(|it| it.unwrap().into_path());
    let docs = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    docs.chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name))).collect()
}

/// Each fenced block, with its language.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// Addresses depend on the build of the C library.
fn without_addresses(line: &str) -> String {
    let is_address = |word: &str| {
        word.len() > 4 && u64::from_str_radix(word.trim_start_matches("0x"), 16).is_ok()
    };
    let words = line.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| if is_address(word) { "#" } else { word }).collect::<Vec<_>>().join(" ")
}

struct Reader {
    project: Project,
    folder: PathBuf,
    /// All that the commands so far have printed.
    output: String,
}

impl Reader {
    fn new(blocks: &[(&str, &str)], prelude: &str) -> Reader {
        let project = Project::new();
        project.sparcwalk("init --examples").assert(0, &[]);
        for (index, (_, block)) in blocks.iter().enumerate() {
            project.write(&format!(".blocks/{index}"), format!("{block}\n"));
        }
        let reader = Reader { folder: project.path(""), project, output: String::new() };
        let samples = "mkdir tests; cp -r $samples tests";
        reader.shell(&format!("set -e; {samples}; {prelude}")).assert(0, &[]);
        reader
    }

    fn shell(&self, line: &str) -> Ran {
        let helpers = "exec 2>&1; cc() { sparc64-linux-gnu-gcc -static \"$@\"; }; \
                       block() { cat \"$blocks/$1\"; }";
        let installed = Path::new(env!("CARGO_BIN_EXE_sparcwalk")).parent().unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-c", &format!("{helpers}; {line}")]).current_dir(&self.folder).env_remove("CI");
        bash.env("PATH", format!("{}:{}", installed.display(), env::var("PATH").unwrap()));
        bash.env("samples", repository().join("tests/programs"));
        Ran::of(bash.env("blocks", self.project.path(".blocks")).stdin(std::process::Stdio::null()))
    }

    /// Gives whether the line was one to run.
    fn follow(&mut self, line: &str) -> bool {
        let line = line.replacen("cargo run --", "sparcwalk", 1);
        if LEFT_OUT.iter().any(|part| line.contains(part)) {
            return false;
        }
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder.push(folder);
            return true;
        }
        let ran = self.shell(&line);
        let has_failed = matches!(ran.status, 2 | 101 | 125..=127) || ran.stdout.contains("error:");
        assert!(!has_failed, "{line}: status {}\n{}", ran.status, ran.stdout);
        if let Some((_, remark)) = line.split_once("echo $?") {
            let status = remark.trim_start_matches([' ', '#']).split(':').next();
            assert_eq!(ran.stdout.lines().last(), status, "{line}");
        }
        self.output += &ran.stdout;
        true
    }

    fn look_for<'a>(&self, sample: impl Iterator<Item = &'a str>, page: &str) {
        let written = WalkDir::new(self.project.path("snapshots")).max_depth(1).into_iter();
        let written: String =
            written.flatten().flat_map(|it| fs::read_to_string(it.path())).collect();
        let mut found = self.output.lines().chain(written.lines()).map(without_addresses);
        for line in sample.map(without_addresses).filter(|line| !line.is_empty()) {
            assert!(found.any(|it| it == line), "{page} shows `{line}`, not in:\n{}", self.output);
        }
    }
}

/// Gives how many commands it ran.
fn read_through(path: &Path) -> usize {
    let (page, name) =
        (fs::read_to_string(path).unwrap(), path.file_name().unwrap().to_str().unwrap());
    let blocks = blocks(&page);
    if !blocks.iter().any(|(language, _)| matches!(*language, "sh" | "console" | "text")) {
        return 0;
    }
    let prelude = PRELUDES.iter().find(|(page, _)| *page == name).map_or(":", |it| it.1);
    let (mut reader, mut count) = (Reader::new(&blocks, prelude), 0);
    for (language, block) in blocks {
        let joined = block.replace("\\\n", "");
        let (commands, sample): (Vec<_>, Vec<_>) =
            joined.lines().partition(|line| match language {
                "sh" => true,
                _ => language == "console" && line.starts_with("$ "),
            });
        let ran = commands.iter().filter(|it| reader.follow(it.trim_start_matches("$ "))).count();
        if language == "text" || language == "console" && ran > 0 {
            reader.look_for(sample.into_iter(), name);
        }
        count += ran;
    }
    count
}

#[test]
fn the_commands_work_and_print_what_is_shown() {
    let count: usize = pages().par_iter().map(|page| read_through(page)).sum();
    assert!(count > 45, "only {count} commands were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let prose: String = page.split("\n```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#')).map(anchor);
            if !target.exists() || !heading.is_empty() && !headings.any(|it| it == heading) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [] as [String; 0]);
}
