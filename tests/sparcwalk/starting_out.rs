//! What an installed binary offers with no checkout at hand.

use std::process::Command;

use sparcwalk_oracles::stdout_of;

use crate::project::{Project, repository};

#[test]
fn init_starts_a_project_that_passes_and_notices_a_change() {
    let project = Project::new();
    let advice = project.sparcwalk("init").assert(0, &[]).stdout;
    let lines: Vec<_> = advice.lines().filter_map(|it| it.strip_prefix("  sparcwalk ")).collect();
    assert_eq!(lines.len(), 3);
    lines.iter().for_each(|line| drop(project.sparcwalk(line).assert(0, &[])));
    let source = "scenarios/start/square.s";
    let edited = project.read(source).replace("-104", "-112");
    project.write(source, &edited).sparcwalk("test").assert(1, &["frame grew by 8 bytes"]);

    project.sparcwalk("init --examples").assert(2, &["square.s", "nothing was written"]);
    assert!(project.read(source) == edited && !project.path("docs").exists());
}

#[test]
fn the_examples_that_init_writes_need_nothing_else() {
    let project = Project::new();
    project.sparcwalk("init --examples").assert(0, &[]);
    project.sparcwalk("test --check --filter lessons --filter cog/tour").assert(0, &["11 passed"]);
    project.sparcwalk("init --examples").assert(0, &["Wrote 0 files"]);
}

#[test]
fn bash_completes_commands_and_options() {
    let project = Project::new();
    project.write("script", project.sparcwalk("completions bash").assert(0, &[]).stdout);
    let complete = |words: &str, last: &str| {
        let call = format!(
            "source ./script; COMP_WORDS=({words} {last}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _sparcwalk sparcwalk {last} ''; echo \"${{COMPREPLY[@]}}\""
        );
        stdout_of(Command::new("bash").args(["-c", &call]).current_dir(project.path("")))
    };
    assert_eq!(complete("sparcwalk", "sw"), "sweep\n");
    assert_eq!(complete("sparcwalk dump", "--win"), "--windows\n");
}

#[test]
fn each_command_has_a_man_page() {
    let project = Project::new();
    project.sparcwalk("man pages").assert(0, &[]);
    assert!(project.read("pages/sparcwalk.1").contains("sparcwalk\\-dump(1)"));
    assert!(project.read("pages/sparcwalk-dump.1").contains("\\-\\-windows"));
}

#[test]
fn the_default_build_has_no_code_under_the_gpl() {
    let licences = |features: &[&str]| {
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--locked", "--edges", "no-dev", "--prefix", "none", "--format", "{l}"]);
        let all = stdout_of(tree.args(features).current_dir(repository()));
        let is_bound = |licence: &&str| licence.split(" OR ").all(|choice| choice.contains("GPL"));
        all.lines().filter(is_bound).count()
    };
    assert_eq!(licences(&[]), 0);
    assert!(licences(&["--features", "unicorn"]) > 0);
}
