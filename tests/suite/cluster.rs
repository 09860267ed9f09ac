//! Parts, and the scripts for Slurm. `scripts/slurm-test.sh` tries them on a real one.

use crate::support::Desk;

#[test]
fn parts_made_apart_and_copied_together_are_the_whole() {
    let desk = Desk::with("day4-1x1");
    std::fs::create_dir(desk.path("all")).unwrap();
    for part in 0..3 {
        desk.ok(&format!("run day4-1x1 --part {part}/3 --out {part}"));
        desk.files(&part.to_string())
            .into_iter()
            .for_each(|(name, bytes)| desk.write(&format!("all/{name}"), bytes));
    }
    assert!(desk.ok("run day4-1x1 --out all").err.contains(": 0 of "));
    assert!(desk.files("all") == desk.files("data/day4-1x1"));
    desk.fails("run day3 --part 3/3", 2, &["0 to N - 1"]);
}

#[cfg(unix)]
#[test]
fn the_scripts_keep_paths_as_text_and_take_only_unfinished_parts() {
    let desk = Desk::with("day4-1x1");
    let folder = "it's a \"db\" $(touch x) `touch y`";
    let out = shlex::try_quote(folder).unwrap();
    let slurm = format!(
        "slurm day4-1x1 --parts 4 --out {out} --partition main --account maths --time 1:00:00 --cpus 3 --memory 1500M"
    );
    let script = |name: &str, task: &str| {
        let mut bash = std::process::Command::new("bash");
        let output = bash
            .arg(desk.path(folder).join("slurm").join(name))
            .env("SLURM_ARRAY_TASK_ID", task)
            .current_dir(desk.path("data"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    desk.ok(&slurm);
    let parts = desk.read(&format!("{folder}/slurm/parts.sbatch"));
    for request in [
        "array=0-3",
        "partition=main",
        "account=maths",
        "time=1:00:00",
        "cpus-per-task=3",
        "mem=1500M",
    ] {
        assert!(parts.contains(&format!("#SBATCH --{request}\n")), "{parts}");
    }
    script("parts.sbatch", "1");
    desk.ok(&slurm);
    assert!(desk.read(&format!("{folder}/slurm/submit.sh")).contains("--array=0,2-3 "));
    ["0", "2", "3"].into_iter().for_each(|task| script("parts.sbatch", task));
    script("finish.sbatch", "");
    assert_eq!(desk.digest(&out), desk.digest("data/day4-1x1"));
    assert!(desk.ok(&format!("{slurm} --submit")).err.contains("nothing to submit"));
    assert!(desk.files("data").is_empty());
    desk.ok("slurm day3 --parts 2500");
    assert!(desk.read("data/day3/slurm/submit.sh").contains("--array=0-499 parts.sbatch 2000"));
    desk.fails("slurm day3 --parts 2 --account 'a\n#SBATCH --x'", 2, &["only letters"]);
}
