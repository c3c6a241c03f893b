//! Principles, deep search, and what curation notices between learnings.

use serde_json::{Value, json};
use tacit_api::Identity;
use tacit_api::v1::{RememberRequest, Statement};

use crate::support::episodes::{episode, ran, with};
use crate::support::terminal::Terminal;
use crate::support::{NONE, Tacit, field};

const BOOLEAN: &str = "bpy.ops.object.modifier_apply(modifier='Boolean')";
const PREPARATIONS: [(&str, &str); 3] = [
    ("RuntimeError: Boolean failed, the mesh has non-manifold edges", "bpy.ops.mesh.fill_holes()"),
    ("RuntimeError: result is empty, operand has inverted normals", "bpy.ops.mesh.normals_make_consistent()"),
    ("RuntimeError: solver gave a distorted cut", "bpy.ops.object.transform_apply(scale=True)"),
];

fn in_blender((error, step): (&str, &str)) -> Vec<Value> {
    with(json!({"tool": "blender", "bank": "blender"}), episode(BOOLEAN, error, step))
}

fn principles(tacit: &Tacit) -> Vec<Value> {
    tacit.json(&["list"])["learnings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|l| l["form"] == "principle")
        .cloned()
        .collect()
}

#[test]
fn three_independent_failures_of_preparation_make_a_principle_that_goes_stale_with_them() {
    let one_afternoon = Tacit::by_keyword();
    one_afternoon.learn("only", PREPARATIONS.into_iter().flat_map(in_blender));
    assert_eq!((one_afternoon.texts().len(), principles(&one_afternoon).len()), (3, 0));

    let tacit = Tacit::by_keyword();
    for (n, preparation) in PREPARATIONS.into_iter().enumerate() {
        assert!(principles(&tacit).is_empty());
        tacit.learn(&n.to_string(), in_blender(preparation));
    }
    let fixes = tacit.listed(&[])[..3].to_vec();
    let id = principles(&tacit)[0]["id"].as_str().unwrap().to_owned();
    let why = tacit.json(&["why", &id]);
    assert!(why["text"].as_str().unwrap().starts_with("Check and prepare the input before a boolean operation."));
    assert_eq!((field(&why["evidence"], "id"), &why["confidence"]), (fixes.clone(), &json!("supported")));
    assert!(field(&tacit.json(&["why", &fixes[0]])["edges"], "through").contains(&"cause:unprepared-input".into()));

    let found = tacit.json(&["ask", "why is my CSG going wrong?"]);
    assert_eq!(found["citations"][0]["path"], json!(["question", "operation:boolean", id]));
    assert_eq!(found["citations"].as_array().unwrap().len(), 4);

    tacit.write("cut.py", "one");
    tacit.text(&["edit", &fixes[1], "--cite", "cut.py"]);
    tacit.write("cut.py", "two");
    assert_eq!(tacit.listed(&["--stale"]), [&*fixes[1], &id]);
    assert!(tacit.recalled("outdated", "prepare the input of a boolean operation in blender").contains(&id));
    tacit.write("cut.py", "one");
    assert_eq!(tacit.freshness(&id), "fresh");
    tacit.text(&["forget", &fixes[2], "--yes"]);
    tacit.text(&["verify"]);
    assert_eq!(tacit.freshness(&id), "stale");
}

#[test]
fn the_words_around_every_fix_do_not_make_one_relevant() {
    let tacit = Tacit::by_keyword();
    for (n, preparation) in PREPARATIONS.into_iter().enumerate() {
        tacit.learn(&n.to_string(), in_blender(preparation));
    }
    assert_eq!(tacit.recalled("references", "find the cause of the error, and run the failed upload first"), NONE);
    assert!(!tacit.recalled("references", "the boolean fails on a mesh with inverted normals").is_empty());
}

#[test]
fn deep_search_finds_one_applications_lesson_from_anothers_error() {
    let tacit = Tacit::by_meaning();
    tacit.learn("a", in_blender(PREPARATIONS[0]));
    tacit.learn("b", episode("node a.js", "Error: Cannot find module 'zod'", "npm i zod"));
    let fix = tacit.listed(&["--bank", "blender"]).remove(0);
    let error = "Part.OCCError: BRep_API: command not done";
    assert!(tacit.fixes(error).is_empty() && tacit.json(&["status"])["pending"] == 0);

    let found = tacit.json(&["ask", error]);
    assert_eq!(found["citations"].as_array().unwrap().len(), 1);
    assert_eq!(found["citations"][0]["path"], json!(["question", "cause:unprepared-input", fix]));
    assert!(found["answer"].as_str().unwrap().contains("fill_holes"));
    assert!(tacit.text(&["ask", "who won the chess olympiad?"]).contains("does not know"));
}

#[test]
fn a_bank_extends_the_taxonomy() {
    let tacit = Tacit::by_keyword();
    let extension = "[[cause]]\nname = 'cold-bed'\nabout = 'the bed was cold'\nerrors = ['adhesion']\n";
    tacit.write("../home/banks/slicer.toml", extension);
    tacit.curate_with("");
    for bank in ["slicer", "other"] {
        tacit.learn(
            bank,
            with(
                json!({"tool": "printer", "bank": bank}),
                episode("start()", "first layer adhesion lost", &format!("{bank}.preheat(60)")),
            ),
        );
    }
    let labels = |bank| tacit.json(&["list", "--bank", bank])["learnings"][0]["labels"].clone();
    assert_eq!([labels("slicer"), labels("other")], [json!(["cause:cold-bed"]), json!([])]);

    tacit.write("../home/banks/slicer.toml", extension.replace("adhesion", "(adhesion"));
    tacit.text(&["stop"]);
    tacit.refuses(&["start"], "slicer.toml", "mend the file");
}

#[tokio::test]
async fn twins_merge_and_contradictions_go_to_the_person() {
    let tacit = Tacit::by_keyword();
    let stated = tacit.remember("The cache is cleared at midnight.", &[]);
    let statement = Some(Statement { text: "Our caches are cleared at midnight".into(), ..Default::default() });
    tacit
        .client(Identity::AGENT)
        .await
        .knowledge()
        .remember(RememberRequest { statement, ..Default::default() })
        .await
        .unwrap();
    let pairs = [
        ("The pool holds 8 connections.", "The pool holds 80 connections."),
        ("Always squash commits.", "Never squash commits."),
        ("Lint runs before tests.", "Tests run before lint."),
    ];
    let ids: Vec<_> = pairs
        .iter()
        .map(|(one, other)| (tacit.remember(one, &["--fact"]), tacit.remember(other, &["--fact"])))
        .collect();
    tacit.load(
        ["Rack 1 is full.", "Rack 2 is full.", "Node a has 4 cores and 8 disks.", "Node b has 2 cores and 6 disks."]
            .map(|text| json!({"text": text})),
    );
    tacit.text(&["curate"]);
    assert_eq!(tacit.json(&["list", "--status", "superseded"])["learnings"][0]["superseded_by"], stated);
    assert_eq!((tacit.texts().len(), &tacit.json(&["status"])["reviews"]), (11, &json!(3)));
    assert_eq!(tacit.json(&["why", &ids[1].0])["labels"], json!(["context:version-control"]));

    let mut terminal = Terminal::run(tacit.command(&["review"]));
    // The choices are: the later one, the earlier one, both, and to decide later, which is where the cursor starts.
    for (question, keys) in [("80 connections", "kkk\n"), ("Never squash", "kk\n"), ("Tests run before", "k\n")] {
        terminal.answer(question, "");
        terminal.answer(question, keys);
    }
    assert!(terminal.finish().1.contains("0 questions left"));
    let active = tacit.listed(&[]);
    let kept: Vec<_> = ids.iter().map(|(one, other)| (active.contains(one), active.contains(other))).collect();
    assert_eq!(kept, [(false, true), (true, false), (true, true)]);
    tacit.text(&["curate"]);
    assert_eq!(tacit.json(&["review"])["reviews"], json!([]));
    tacit.text(&["verify"]);
}

#[test]
fn a_steady_shift_proposes_a_successor_with_its_reason() {
    let tacit = Tacit::by_keyword();
    let old = tacit.remember("Always install with npm.", &[]);
    for (conversation, command) in ["pnpm add a", "npm i b", "pnpm add c", "pnpm add d"].iter().enumerate() {
        tacit.learn(&conversation.to_string(), [ran(command)]);
    }
    assert_eq!(tacit.listed(&["--status", "proposed"]), NONE);
    tacit.learn("fifth", [ran("pnpm add e")]);
    assert_eq!(tacit.recalled("rules", "add a package"), [old]);

    let review = tacit.json(&["review"])["reviews"][0]["id"].as_str().unwrap().to_owned();
    tacit.text(&["review", &review[..8], "accept"]);
    let given = tacit.text(&["recall", "add a package"]);
    assert!(given.contains("Always install with pnpm.\n    (replaces \"Always install with npm.\", because the last 3 conversations used pnpm instead of npm)"), "{given}");
}

#[test]
fn a_flagged_rule_is_reviewed() {
    let tacit = Tacit::by_keyword();
    tacit.write("style.md", "tabs\n");
    let id = tacit.remember("Always follow the style guide.", &["--cite", "style.md:1"]);
    tacit.write("style.md", "spaces\n");
    let review = tacit.json(&["review"])["reviews"][0].clone();
    assert_eq!((&review["concern"], &review["learning"]["id"]), (&json!("outdated"), &json!(id)));
    assert_eq!(tacit.json(&["review", review["id"].as_str().unwrap(), "accept"])["freshness"], "fresh");
    tacit.refuses(&["review", review["id"].as_str().unwrap(), "accept"], "no review", "tacit review");
}
