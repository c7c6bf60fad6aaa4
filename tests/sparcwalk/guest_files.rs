//! Which commands let a guest change an allowed folder.

use sparcwalk::isa::Arch;

use crate::project::{Project, Ran};

const COUNTER: &str = r#"#include <stdio.h>
int main(void) {
    int count = 0;
    FILE *file = fopen("data/count", "r");
    fscanf(file, "%d", &count);
    fclose(file);
    file = fopen("data/count", "w");
    fprintf(file, "%d\n", count + 1);
    fclose(file);
    printf("%d\n", count);
    return 0;
}
"#;
const SCENARIO: &str = r#"{ "format": 1, "program": ["counter.c"], "machine": { "windows": [4, 8] },
    "steps": [{ "finish": {} }, { "expect": { "output": "1\n", "status": 0 } }] }"#;

fn counter() -> Project {
    let project = Project::new();
    project.write("counter.c", COUNTER).write("data/count", "1\n").write("count.json", SCENARIO);
    project
}

/// The path leads to the C compiler.
fn granting(project: &Project, line: &str) -> Ran {
    let mut command = project.command(line.split(' ').chain(["--allow", "data"]));
    Ran::of(command.env("PATH", std::env::var_os("PATH").unwrap()))
}

#[test]
fn a_command_writes_once_however_often_it_reruns() {
    let project = counter();
    let linked = sparcwalk_oracles::compile(&project.path("counter.c"), Arch::V9, &["-static"]);
    std::fs::copy(&linked.path, project.path("program")).unwrap();
    for line in [
        "run counter.c",
        "check counter.c --perturb",
        "check program --perturb",
        "sweep counter.c --jobs 3",
    ] {
        project.write("data/count", "1\n");
        granting(&project, line).assert(0, &[]);
        assert_eq!(project.read("data/count"), "2\n", "{line}");
    }
}

#[test]
fn no_scenario_or_submission_sees_what_another_wrote() {
    let project = counter();
    granting(&project, "test count.json").assert(0, &["1 passed"]);
    for name in ["a", "b", "c"] {
        project.write(&format!("submissions/{name}.c"), COUNTER);
    }
    granting(&project, "grade count.json submissions").assert(0, &[]);
    assert_eq!(project.read("data/count"), "1\n");
}
