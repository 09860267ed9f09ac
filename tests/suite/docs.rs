//! The commands in the manual and in `--help` are run, in order, in an empty folder.
//!
//! In a `sh` block, each `gamecensus` line must succeed. In a `console` block, each `$ gamecensus`
//! line must also print what follows it. Blocks marked `sh slow` take minutes, or need a cluster.

use crate::support::{Desk, project};

fn run_page(path: &std::path::Path) -> usize {
    let (desk, text, mut commands) = (Desk::new(), std::fs::read_to_string(path).unwrap(), 0);
    for (kind, block) in
        text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    {
        let block = block.replace("\\\n", " ");
        match kind {
            "sh" => {
                block.lines().filter_map(|line| line.strip_prefix("gamecensus ")).for_each(|line| {
                    let (line, file) = line
                        .rsplit_once(" > ")
                        .filter(|(_, file)| !file.contains([' ', '\'']))
                        .unwrap_or((line, "stdout"));
                    desk.write(file, desk.ok(line).out);
                    commands += 1;
                })
            }
            "console" => block
                .split("$ gamecensus ")
                .skip(1)
                .map(|exchange| exchange.split_once('\n').unwrap())
                .for_each(|(line, shown)| {
                    assert_eq!(
                        desk.ok(line).out.trim_end(),
                        shown.trim_end(),
                        "{}: {line}",
                        path.display()
                    );
                    commands += 1;
                }),
            _ => {}
        }
    }
    commands
}

/// The Markdown files in a folder and in all the folders below it.
fn pages_in(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let mut pages = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            pages.extend(pages_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

#[test]
fn the_manual_says_what_the_commands_do() {
    let mut pages = pages_in(&project("docs"));
    pages.push(project("README.md"));
    assert!(pages.iter().map(|page| run_page(page)).sum::<usize>() > 40);
}

#[test]
fn every_command_has_examples_that_work() {
    fn visit(desk: &Desk, command: &str) {
        let help = desk.ok(&format!("{command} --help")).out;
        let examples: Vec<&str> =
            help.lines().filter_map(|line| line.strip_prefix("  gamecensus ")).collect();
        assert!(!examples.is_empty(), "{command} has no example");
        examples.iter().for_each(|example| drop(desk.ok(example)));
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        for name in listed
            .filter(|line| !line.starts_with("   "))
            .filter_map(|line| line.split_whitespace().next())
            .filter(|&name| name != "help")
        {
            visit(desk, &format!("{command} {name}"));
        }
    }
    visit(&Desk::new(), "");
}
