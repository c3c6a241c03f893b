//! Random programs through the real formatters: their work is never a change, and an edit under it is never missed.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::support::Tacit;
use crate::tool;

const FUNCTIONS: usize = 150;

/// In a template, `§` is an expression and `¶` a statement. `‹…›` may be left out. `«a¦b»` is `a`, until an edit makes
/// it `b`.
struct Language {
    file: &'static str,
    header: &'static str,
    /// `NAME` is the function's name, and `LIMIT` that of a constant that it uses.
    function: &'static str,
    statements: &'static [&'static str],
    expressions: &'static [&'static str],
    atoms: &'static [&'static str],
}

const RUST: Language = Language {
    file: "a.rs",
    header: "",
    function: "const LIMIT: u8 = §;\n«#[inline]¦#[cold]» fn NAME(first_argument: «u8¦u16», second: «(u8,)¦(u8)»‹,›) -> u8 { take(LIMIT); ¶ ¶ ‹// why\n› §«¦;» }",
    statements: &[
        "let «¦mut» value = §;",
        "if «¦!»ready(§) { ¶ } else { return §‹;› }",
        "match value { ‹|› Kind::One | Kind::Two => ‹/* why */› §, Kind::«Three¦Four» => { § }‹,› _ => return §‹,› };",
        "assert_eq!(§, vec![§, §‹,›]‹,›);",
    ],
    expressions: &[
        "a_rather_long_function(§, §‹,›)",
        "(§ «+¦-» §)",
        "«(left + right) * 2¦left + right * 2».pow(§)",
        "items.iter().«map¦filter»(|item| §).any(«¦move» |item| { § })",
        "(Point { x: §, «y¦z»: §‹,› })",
        "((§, [§‹,›]))",
    ],
    atoms: &["«1¦2»", "«value¦other»", "\"«a b¦a  b»\"", "«x?¦x»"],
};

const TYPESCRIPT: Language = Language {
    file: "a.ts",
    header: "",
    function: "const LIMIT = §;\n«export¦» async function NAME(first: ‹|› 'a' | «'b'¦'c'», second: {a: 1, b«?¦»: 2} = §‹,›) { take(LIMIT); ¶ ¶ ‹// why\n› return §‹;› }",
    statements: &["«const¦let» value = §;", "if ((x)) { ¶ } else { ¶ }", "for («;x;¦x;;») { ¶ }", "«await¦void» §;‹;›"],
    expressions: &[
        "aRatherLongFunction(§, §‹,›)",
        "(§ «+¦-» §)",
        "(«(left + right) * 2¦left + right * 2»)",
        "items.«map¦filter»(item => §)«?.¦.»some((item) => (§))",
        "({'key': §, «other¦[other]»: [§‹,›]‹,›})",
        "(§ ? new Thing‹()› : `a«¦ »${ value }`)",
    ],
    atoms: &["«1.50¦1.05»", "«0XAB¦0xac»", "«value¦other»", "'«a b¦a  b»'", "\"it\\'s «\\\"¦»\""],
};

const GO: Language = Language {
    file: "a.go",
    header: "package a\n",
    function: "var LIMIT = §\nfunc NAME(first «int¦uint», second   «*¦»Thing) (int) { take(LIMIT); ¶; ¶ ‹// why›\n return §‹;› }",
    statements: &[
        "value «:=¦=» §",
        "if (ready(§)) { ¶ } else { return § }",
        "for («ok¦done») { ¶‹;› }",
        "«go¦defer» run(§‹,\n›)",
    ],
    expressions: &[
        "call(§,‹\n›§‹,›)",
        "((§«+¦-»§))",
        "(«(left+right)*2¦left+right*2»)",
        "func() int { return § }()",
        "([]Point{{X: §, «Y¦Z»: §‹,›}‹,\n›})",
    ],
    atoms: &["«0XAB¦0xac»", "«1E3¦1e4»", "«value¦other»", "\"«a b¦a  b»\"", "x[«1:¦:1»]"],
};

const PYTHON: Language = Language {
    file: "a.py",
    header: "",
    function: "LIMIT = §\n«@cache¦@lru»\ndef NAME(first, limit = LIMIT, second = §‹,›):\n  ‹'''  Docs. '''›\n  ¶ ‹# why›\n  if (§):\n      ¶\n«  ¦      »¶\n  return (§)",
    statements: &["value «=¦+=» §", "(a, «b¦c») = §, §", "assert (§), §", "run(§); «del¦assert» x"],
    expressions: &[
        "a_rather_long_function(§, key=§‹,›)",
        "(§ «+¦-» §)",
        "(«(left + right) * 2¦left + right * 2»)",
        "[§ for (item) in § if «¦not» §]",
        "{'key': §, 'other': (§«,¦»)‹,›}",
        "(lambda item: §)",
    ],
    atoms: &["«1.50¦1.05»", "«0XAB¦0xac»", "«value¦other»", "U'«a b¦a  b»'", "'it\\'s«¦!»'", "F'{value«!r¦!s»}'"],
};

impl Language {
    fn expand(&self, template: &str, depth: usize, random: &mut TestRng) -> String {
        let (mut text, mut is_left_out) = (String::new(), false);
        for c in template.chars() {
            let choices = match c {
                '§' if depth >= 4 || random.next_u32().is_multiple_of(4) => self.atoms,
                '§' => self.expressions,
                '¶' if depth >= 2 => &self.statements[..1],
                '¶' => self.statements,
                '‹' | '›' => {
                    is_left_out = c == '‹' && random.next_u32().is_multiple_of(2);
                    continue;
                }
                _ => {
                    text.extend((!is_left_out).then_some(c));
                    continue;
                }
            };
            text += &self.expand(choices[random.next_u32() as usize % choices.len()], depth + 1, random);
        }
        text
    }

    /// The functions, with the edit of that number made in each.
    fn file(&self, functions: &[String], edits: Option<&[u32]>) -> String {
        let function = |(n, function): (usize, &String)| {
            let edit = edits.map(|edits| edits[n] as usize % function.matches('«').count());
            let mut pieces = function.split('«');
            let start = pieces.next().unwrap().to_owned();
            let choose = |(at, piece): (usize, &str)| {
                let (choices, rest) = piece.split_once('»').unwrap();
                format!("{}{rest}", choices.split('¦').nth(usize::from(edit == Some(at))).unwrap())
            };
            (start + &pieces.enumerate().map(choose).collect::<String>() + "\n")
                .replace("NAME", &format!("f{n}"))
                .replace("LIMIT", &format!("LIMIT_{n}"))
        };
        self.header.to_owned() + &functions.iter().enumerate().map(function).collect::<String>()
    }

    fn holds_under(&self, program: &str, styles: &[&[&str]]) {
        let (tacit, mut random) = (Tacit::by_keyword(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        let functions: Vec<String> = (0..FUNCTIONS).map(|_| self.expand(self.function, 0, &mut random)).collect();
        let original = self.file(&functions, None);
        tacit.repository(&[(self.file, &original)]);
        let cite =
            |n| json!({"key": format!("f{n}"), "text": format!("Note {n}."), "cites": [format!("{}#f{n}", self.file)]});
        assert_eq!(tacit.load((0..FUNCTIONS).map(cite))["rejected"], json!([]));
        let keys_that_are = |text: &str, style: &[&str], is_fresh: bool| {
            tacit.write(self.file, text);
            let output = tacit.program(program).envs(toolchain()).args(style).arg(self.file).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let formatted = std::fs::read_to_string(tacit.cwd.join(self.file)).unwrap();
            assert_ne!(formatted, text);
            let listed = tacit.json(&["list"])["learnings"].take();
            let found =
                listed.as_array().unwrap().iter().filter(|learning| (learning["freshness"] == "fresh") == is_fresh);
            found.map(|learning| tacit.text(&["why", learning["id"].as_str().unwrap()])).take(2).collect::<String>()
        };
        for style in styles {
            let edits: Vec<u32> = (0..FUNCTIONS).map(|_| random.next_u32()).collect();
            let missed = keys_that_are(&self.file(&functions, Some(&edits)), style, true);
            assert!(missed.is_empty(), "an edit was missed under {style:?}:\n{missed}");
            let alarms = keys_that_are(&original, style, false);
            assert!(alarms.is_empty(), "a false alarm under {style:?}:\n{alarms}");
        }
    }
}

/// rustup finds its toolchains through the real home.
fn toolchain() -> Option<(&'static str, std::ffi::OsString)> {
    std::env::var_os("RUSTUP_HOME")
        .or_else(|| Some(std::env::home_dir()?.join(".rustup").into()))
        .map(|home| ("RUSTUP_HOME", home))
}

#[test]
fn rustfmt() {
    let style = |config| ["--edition", "2024", "--config", config];
    RUST.holds_under(
        "rustfmt",
        &[
            &style("max_width=100"),
            &style("max_width=70,hard_tabs=true"),
            &style("max_width=160,use_small_heuristics=Max"),
        ],
    );
}

#[test]
fn prettier() {
    let terse =
        ["--write", "--no-semi", "--single-quote", "--arrow-parens=avoid", "--trailing-comma=none", "--print-width=50"];
    TYPESCRIPT.holds_under(
        &tool("bin/prettier"),
        &[&["--write"], &terse, &["--write", "--use-tabs", "--quote-props=consistent"]],
    );
}

#[test]
fn gofmt() {
    GO.holds_under(&tool("bin/gofmt"), &[&["-w"], &["-w"]]);
}

#[test]
fn ruff() {
    let style = |length| ["format", "--no-cache", "--line-length", length];
    PYTHON.holds_under(&tool("bin/ruff"), &[&style("88"), &style("40")]);
}
