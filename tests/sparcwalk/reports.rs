//! What reports say of a guest's output and of its crash.

use crate::project::Project;

fn class() -> Project {
    let project = Project::new();
    for file in ["sum.json", "sum.s", "driver.s"] {
        project.copy(&format!("scenarios/grading/{file}"), file);
    }
    project.write("class/crash.s", ".global sum\nsum: ld [%g0], %o0\n retl\n nop\n");
    project.write(
        "class/long.s",
        ".global sum\nsum: save %sp, -96, %sp\n set f, %o0\n call printf\n mov 1, %o1\n ret\n \
         restore\n.data\nf: .asciz \"%100000d\"\n",
    );
    project
}

#[test]
fn a_grade_has_an_excerpt_of_long_output_and_the_line_of_a_crash() {
    let project = class();
    let run = project.sparcwalk("run driver.s class/crash.s").stderr;
    let cause = run.lines().next().unwrap().split_once(": ").unwrap().1;
    let parts = [cause, "crash.s:2: sum: ld [%g0], %o0", "in line 1, expected \"42 0\\n\"", "…"];
    let ran = project.sparcwalk("grade sum.json class").assert(1, &parts);
    assert!(ran.stdout.len() < 2000, "{}", ran.stdout);
}

#[test]
fn the_root_of_a_junit_report_has_only_the_attributes_of_its_schema() {
    let project = class();
    for line in ["grade sum.json class --junit out.xml", "test sum.json --junit out.xml"] {
        project.sparcwalk(line).assert(1, &[]);
        let text = project.read("out.xml");
        let document = roxmltree::Document::parse(&text).unwrap();
        let names: Vec<_> = document.root_element().attributes().map(|it| it.name()).collect();
        assert_eq!(names, ["name", "tests", "failures", "errors"]);
        assert!(document.descendants().any(|node| node.has_tag_name("failure")));
    }
}

#[test]
fn a_cr_beside_a_lf_is_part_of_the_line_ending() {
    let project = Project::new();
    let write =
        |byte: &u8| format!(" mov {byte}, %o0\n call putchar\n nop\n call fflush\n clr %o0\n");
    let body: String = b"a\r\nb\n\rc\rd\r\n".iter().map(write).collect();
    let source = format!(".global main\nmain: save %sp, -96, %sp\n{body} ret\n restore\n");
    let ran = project.write("a.s", source).sparcwalk("check a.s").assert(0, &[]);
    assert_eq!(ran.stderr, "a\nb\nc\\rd\n");
}
