//! What source may include, and the limits on what it may make.

use super::{in_main, run};
use crate::project::{Project, Ran};

const WAYS: [(&str, &str); 2] = [("a.s", ".include \"NAME\""), ("a.m", "include(NAME)")];

#[test]
fn only_granted_folders_can_be_included_from() {
    let project = Project::new();
    project.write("outside/secret.s", "mov 3, %o0\n").write("home/src/near.s", "mov 4, %o0\n");
    project.write("home/top.s", "mov 5, %o0\n").write("home/src/bad.s", "\nmvo\n");
    let absolute = project.path("outside/secret.s").display().to_string();
    let mut escapes = vec!["../../outside/secret.s", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, project.path("home/src/link.s")).unwrap();
        escapes.push("link.s");
    }
    for (file, directive) in WAYS {
        let run = |name: &str, options: &[&str]| {
            let path = format!("src/{file}");
            project.write(&format!("home/{path}"), in_main(&directive.replace("NAME", name)));
            Ran::of(project.command(["run", &path]).args(options).current_dir(project.path("home")))
        };
        run("near.s", &[]).assert(4, &[]);
        run("top.s", &[]).assert(5, &[]);
        run("bad.s", &[]).assert(125, &["bad.s:2:"]);
        run("absent.s", &[]).assert(125, &["no such file", ":2:"]);
        run("../src", &[]).assert(125, &["not a file"]);
        for name in &escapes {
            run(name, &[]).assert(125, &["outside the working directory", "--allow"]);
            run(name, &["--allow", "../outside"]).assert(3, &[]);
        }
    }
}

#[test]
fn a_neighbouring_macro_file_wins() {
    let project = Project::new();
    project.write("macro_defs.m", "define(struct_s, 7)");
    project.write("a.m", in_main("include(macro_defs.m)\nmov struct_s, %o0"));
    project.sparcwalk("run a.m").assert(7, &[]);
}

#[test]
fn runaway_source_is_refused() {
    let cases = [
        ("a.s", ".include \"a.s\"", "100 deep"),
        ("a.m", "include(a.m)", "2 MiB"),
        ("a.m", "define(x, x)x", "200000 macro calls"),
        ("a.m", "define(`x', `x($1$1)')x(a)", "2 MiB"),
        ("a.m", "define(`x', `incr(x)')x", "200 deep"),
        ("a.m", "define(x, 1", "has no `)`"),
    ];
    for (name, source, limit) in cases {
        run(name, source).assert(125, &[limit, ":1:"]);
    }
}
