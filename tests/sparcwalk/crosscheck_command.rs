//! `sparcwalk crosscheck`.

use crate::project::Project;

const ENDLESS: &str = ".global _start\n_start: ba _start\n inc %o0\n";

#[cfg(not(feature = "unicorn"))]
#[test]
fn without_the_feature_it_says_how_to_get_it() {
    let project = Project::new();
    project.write("endless.s", ENDLESS);
    project.sparcwalk("crosscheck endless.s").assert(2, &["endless.s", "--features unicorn"]);
}

#[cfg(feature = "unicorn")]
mod with_unicorn {
    use sparcwalk::isa::Arch;

    use super::{ENDLESS, Project};

    #[test]
    fn c_programs_agree_and_every_instruction_is_accounted_for() {
        let project = Project::new();
        for (source, arch, flags) in [
            ("freestanding.c", Arch::V8, &["-O1", "-static", "-nostdlib", "-fno-pie"][..]),
            ("fib.c", Arch::V8Plus, &["-O2", "-static"]),
            ("nonlocal.cc", Arch::V9, &["-O1", "-static"]),
        ] {
            project.build(source, arch, flags);
            let report = project.sparcwalk("crosscheck program --format json -- 12").assert(0, &[]);
            let count = |field: &str| report.json()[field].as_u64().unwrap();
            let run = project.sparcwalk("run program --format json -- 12").json();
            assert_eq!(count("checked") + count("unchecked"), run["stats"]["instructions"]);
            assert!(count("checked") > 5 * count("unchecked"), "{arch}: {}", report.stdout);
        }
    }

    #[test]
    fn a_fault_is_an_ending_and_the_step_limit_is_not() {
        let project = Project::new();
        project.write("endless.s", ENDLESS).write("wild.s", ".global _start\n_start: jmp 8; nop\n");
        project.sparcwalk("crosscheck wild.s").assert(0, &["No difference", "nothing is mapped"]);
        let parts = ["1001 instructions checked", "limit of 1001 steps"];
        project.sparcwalk("crosscheck endless.s --max-steps 1001").assert(2, &parts);
    }

    /// With no `flush`, either instruction may execute: Unicorn runs the old one.
    #[test]
    fn a_difference_is_shown_with_its_place() {
        let project = Project::new();
        project.write(
            "stale.s",
            ".data\n.global _start\n_start: set here, %g1; set 0x90102002, %g2; st %g2, [%g1]\n\
             here: mov 1, %o0\nta 0\n",
        );
        let parts = ["%o0 is 0x2 here and 0x1 in Unicorn", "at _start", "st %g2, [ %g1 ]"];
        project.sparcwalk("crosscheck stale.s --env bare").assert(1, &parts);
        let json = project.sparcwalk("crosscheck stale.s --env bare --format json").json();
        assert_eq!(
            (&json["agrees"], &json["difference"]["register"]),
            (&false.into(), &"%o0".into())
        );
    }
}
