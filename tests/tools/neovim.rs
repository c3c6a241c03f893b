//! `tacit lsp` in the real Neovim, set up by the lines in the manual.

use std::path::Path;

use serde_json::Value;

use crate::support::{Tacit, field};
use crate::tool;

const MANUAL: &str = include_str!("../../docs/editors.md");
const PERSON: &str = include_str!("neovim/person.lua");
const LIMITS: &str = "// 😀\r\n/* 😀語 */ const retries = 3;\r\nfunction delay() {\r\n  return 10;\r\n}\r\n";

/// A repository with one learning, which cites `retries`.
fn project() -> (Tacit, String) {
    let mut tacit = Tacit::by_keyword();
    let programs = Path::new(env!("CARGO_BIN_EXE_tacit")).parent().unwrap();
    tacit.env.insert("PATH", format!("{}:{}", programs.display(), tacit.env["PATH"]));
    tacit.env.insert("TMPDIR", tacit.root.display().to_string());
    tacit.env.insert("XDG_STATE_HOME", tacit.root.join("state").display().to_string());
    let agents = "# Notes\n\n語😀 `delay()` returns 10.\n\nRoutes are in `src/routes.js`.\n";
    tacit.repository(&[("limits.js", LIMITS), ("src/routes.js", ""), ("AGENTS.md", agents)]);
    let id = tacit.remember("Uploads are retried three times.", &["--cite", "limits.js#retries"]);
    (tacit, id)
}

/// Runs a script, which fails on its first unmet expectation.
#[track_caller]
fn neovim(tacit: &Tacit, script: &str) {
    let lines = MANUAL.split_once("```lua\n").and_then(|(_, rest)| rest.split_once("```")).unwrap().0;
    tacit.write("../init.lua", lines);
    tacit.write("../script.lua", format!("{PERSON}\n{script}"));
    let arguments = ["--headless", "-u", "../init.lua", "-l", "../script.lua"];
    let output = tacit.program(&tool("bin/nvim")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn saving_a_cited_file_shows_its_learning_going_stale() {
    let (tacit, id) = project();
    neovim(
        &tacit,
        r#"
        vim.cmd.edit('limits.js')
        hovers(2, 'fresh.*Uploads are retried three times')
        keys('f3r5')
        vim.cmd.write()
        underlines('2:retries')
        hovers(2, 'stale.*limits.js#retries.* has changed')

        vim.fn.append(0, '// a stray\r語')
        keys('3G0f*a😀😀<Esc>')
        underlines('3:retries')
        vim.cmd('undo 0 | write')
        underlines('')

        vim.cmd('2s/3/7/ | write')
        underlines('2:retries')
        chooses('Undo')
        acts('2G', 'forget')
        hears('is taken back')
        underlines('2:retries')
        acts('2G', 'confirm')
        underlines('')
        "#,
    );
    assert!(std::fs::read_to_string(tacit.cwd.join("limits.js")).unwrap().contains("retries = 7;\r\n"));
    assert_eq!(tacit.freshness(&id), "fresh");
}

#[test]
fn a_selection_is_remembered_through_a_draft_even_if_saving_it_quits() {
    let (tacit, _) = project();
    neovim(
        &tacit,
        r#"
        vim.cmd.edit('limits.js')
        hovers(2, 'retried')
        drafts('3GVjj', 'The delay is in seconds.')
        vim.cmd.write()
        hears('remembered')
        vim.cmd.bdelete()
        hovers(4, 'The delay is in seconds')
        drafts('ggVjj', 'These limits go together.')
        vim.cmd.wq()
        "#,
    );
    crate::support::eventually("the last draft is remembered", || tacit.listed(&[]).len() == 3);
    let cites = |learning: &Value| field(&learning["cites"], "citation");
    let cited: Vec<String> = tacit.json(&["list"])["learnings"].as_array().unwrap().iter().flat_map(cites).collect();
    assert_eq!(cited, ["limits.js#retries", "limits.js#delay", "limits.js:1-3"]);
}

#[test]
fn outdated_claims_are_underlined_and_come_back_with_the_daemon() {
    let (tacit, _) = project();
    neovim(
        &tacit,
        r#"
        vim.cmd('edit AGENTS.md | split limits.js')
        hovers(2, 'retried')
        vim.cmd('4s/10/20/ | write | wincmd p')
        underlines('3:delay')
        os.remove('src/routes.js')
        underlines('3:delay 5:src/routes.js')

        vim.system({ 'tacit', 'stop' }):wait()
        hears('run `tacit start`')
        underlines('')
        vim.system({ 'tacit', 'start' }):wait()
        hears('connected')
        underlines('3:delay 5:src/routes.js')
        "#,
    );
}
