//! The manual is true: its commands work, it lists every command, and its links lead somewhere.
//!
//! The commands of a page are run in order, in an empty folder. In a `sh` block, each `gamecensus`
//! line must succeed. In a `console` block, each `$ gamecensus` line must also print what follows
//! it. Blocks marked `sh slow` are not run, as they take minutes or need a cluster. A `toml`
//! block that opens with a comment such as `# my.toml` is saved under that name.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Desk, project, sorted};

const FENCE: &str = "```";

/// The Markdown files in a folder and in all the folders below it.
fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            pages.extend(pages_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

/// The README and every page under `docs`.
fn manual() -> Vec<PathBuf> {
    let mut pages = pages_in(&project("docs"));
    pages.push(project("README.md"));
    pages
}

/// Runs the commands of a `sh` block, and returns how many there were.
fn run_script(desk: &Desk, block: &str) -> usize {
    let mut commands = 0;
    for line in block.lines().filter_map(|line| line.strip_prefix("gamecensus ")) {
        match line.rsplit_once(" > ") {
            // A `>` within a quoted condition is no redirection.
            Some((command, file)) if !file.contains([' ', '\'']) => {
                desk.write(file, desk.ok(command).out);
            }
            _ => {
                desk.ok(line);
            }
        }
        commands += 1;
    }
    commands
}

/// Checks what each command of a `console` block prints, and returns how many there were.
fn run_transcript(desk: &Desk, block: &str, page: &Path) -> usize {
    let mut commands = 0;
    for exchange in block.split("$ gamecensus ").skip(1) {
        let (line, shown) = exchange.split_once('\n').unwrap();
        let printed = desk.ok(line).out;
        assert_eq!(printed.trim_end(), shown.trim_end(), "{}: {line}", page.display());
        commands += 1;
    }
    commands
}

/// Runs the commands of a page, and returns how many there were.
fn run_page(page: &Path) -> usize {
    let desk = Desk::new();
    let text = fs::read_to_string(page).unwrap();
    let mut commands = 0;
    for block in text.split(FENCE).skip(1).step_by(2) {
        let (kind, block) = block.split_once('\n').unwrap();
        let first_line = block.lines().next().unwrap_or_default();
        if let Some(name) = first_line.strip_prefix("# ").filter(|name| name.ends_with(".toml")) {
            desk.write(name, block);
        }
        let block = block.replace("\\\n", " ");
        commands += match kind {
            "sh" => run_script(&desk, &block),
            "console" => run_transcript(&desk, &block, page),
            _ => 0,
        };
    }
    commands
}

#[test]
fn the_manual_says_what_the_commands_do() {
    let commands: usize = manual().iter().map(|page| run_page(page)).sum();
    assert!(commands > 100, "only {commands} commands were run");
}

/// Every command below `parent` that `--help` lists, such as `plot` and `plot tree`, but `help`.
fn commands_below(desk: &Desk, parent: &str) -> Vec<String> {
    let help = desk.ok(&format!("{parent} --help")).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let mut commands = Vec::new();
    for line in listed.take_while(|line| !line.is_empty()) {
        let continues_a_description = line.starts_with("   ");
        let name = line.split_whitespace().next().unwrap();
        if continues_a_description || name == "help" {
            continue;
        }
        let command = format!("{parent} {name}").trim_start().to_string();
        let subcommands = commands_below(desk, &command);
        commands.push(command);
        commands.extend(subcommands);
    }
    commands
}

#[test]
fn every_command_has_examples_that_work() {
    let desk = Desk::new();
    // The program's own examples come first, as they make the database that the others read.
    let mut commands = vec![String::new()];
    commands.extend(commands_below(&desk, ""));
    for command in commands {
        let help = desk.ok(&format!("{command} --help")).out;
        let examples: Vec<&str> =
            help.lines().filter_map(|line| line.strip_prefix("  gamecensus ")).collect();
        assert!(!examples.is_empty(), "{command} has no example");
        for example in examples {
            desk.ok(example);
        }
    }
}

#[test]
fn the_page_of_commands_lists_each_command_and_no_other() {
    let page = fs::read_to_string(project("docs/reference/commands.md")).unwrap();
    let mut documented = Vec::new();
    for row in page.lines().filter_map(|line| line.strip_prefix("| `gamecensus ")) {
        let (command, _) = row.split_once('`').unwrap();
        documented.push(command.to_string());
    }
    assert_eq!(sorted(documented), sorted(commands_below(&Desk::new(), "")));
}

/// The text of a page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split(FENCE).step_by(2).collect()
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let mut anchors = Vec::new();
    for line in prose(page).lines().filter(|line| line.starts_with('#')) {
        let mut anchor = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
        anchors.push(anchor);
    }
    anchors
}

/// Whether a relative link in a page names a file, and a heading in it if the link has an anchor.
fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_path_buf() } else { page.with_file_name(file) };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor))
}

#[test]
fn every_relative_link_resolves() {
    let mut pages = manual();
    let changelog = project("CHANGELOG.md");
    if changelog.exists() {
        pages.push(changelog);
    }
    let mut broken = Vec::new();
    for page in pages {
        for rest in prose(&page).split("](").skip(1) {
            let (link, _) = rest.split_once(')').unwrap();
            if !link.contains("://") && !resolves(&page, link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}
