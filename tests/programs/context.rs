//! What goes into a context when several learnings could: tiers, versions, duplicates, dates and follow-ups.

use serde_json::{Value, json};
use tacit_api::Identity;
use tacit_api::v1::{RememberRequest, Statement};

use crate::support::episodes::{episode, with};
use crate::support::{NONE, Tacit, field, ids};

/// What an agent says is know-how.
async fn know_how(tacit: &Tacit, text: &str) -> String {
    let statement = Some(Statement { text: text.into(), kind: tacit_api::v1::Kind::Fact.into(), ..Default::default() });
    let request = RememberRequest { statement, ..Default::default() };
    tacit.client(Identity::AGENT).await.knowledge().remember(request).await.unwrap().into_inner().learning.unwrap().id
}

fn gave_way(id: &str, why: &str, to: Option<&str>) -> Value {
    json!([{"id": id, "why": why, "in_favour_of": to}])
}

#[tokio::test]
async fn know_how_gives_way_to_a_standard_or_a_preference_and_the_receipt_says_so() {
    let tacit = Tacit::by_meaning();
    let thin = know_how(&tacit, "A wall thickness of 1.2 mm works well.").await;
    let agreeing = know_how(&tacit, "Check the wall thickness before every export.").await;
    assert!(tacit.recalled("references", "set the wall thickness").contains(&thin));
    let standard = tacit.remember("The minimum wall thickness is 2 mm.", &["--fact", "--scope", "org"]);
    let context = tacit.json(&["recall", "set the wall thickness"]);
    let given = ids(&context["references"]);
    assert!(given.len() == 2 && given.contains(&standard) && given.contains(&agreeing));
    assert_eq!(context["receipt"]["withheld"], gave_way(&thin, "contradicted", Some(&standard)));
    assert!(tacit.text(&["used"]).contains("of a higher tier, says otherwise"));

    const NO_ZOD: &str = "Error: Cannot find module 'zod'";
    tacit.learn("one", episode("node main.js", NO_ZOD, "npm install zod"));
    let fix = tacit.fixes(NO_ZOD)[0]["id"].as_str().unwrap().to_owned();
    let preference = tacit.remember("Always use pnpm, not npm.", &[]);
    let context = tacit.json_with(&["recall", "--error"], NO_ZOD);
    assert_eq!(ids(&context["references"]), NONE);
    assert_eq!(context["receipt"]["withheld"], gave_way(&fix, "contradicted", Some(&preference)));
}

#[test]
fn a_rule_against_a_standard_is_given_with_which_wins() {
    let tacit = Tacit::by_keyword();
    let own = tacit.remember("Always indent with tabs.", &[]);
    let standard = tacit.remember("Always indent with spaces.", &["--scope", "org"]);
    let context = tacit.json(&["recall", "add a parser"]);
    assert_eq!(ids(&context["rules"]), [&*standard, &own]);
    assert!(context["text"].as_str().unwrap().contains(&format!("the standard [{}], that wins", &standard[..8])));
    assert_eq!(context["receipt"]["withheld"], gave_way(&own, "contradicted", Some(&standard)));
}

#[tokio::test]
async fn no_tier_crowds_out_another() {
    let tacit = Tacit::by_keyword();
    tacit.load((0..30).map(|n| json!({"text": format!("Roof panel {n} is steel.")})));
    tacit.load((0..200).map(|n| json!({"text": format!("Door {n} is oak.")})));
    let inspected = "A roof panel is one of the many things that the fire inspector looks at on each yearly visit.";
    let standard = tacit.remember(inspected, &["--fact", "--scope", "org"]);
    let learned =
        know_how(&tacit, "The sealant around a roof panel cracks after two or three hard winters in the north.").await;
    let given = tacit.recalled("references", "roof panel");
    assert!(given.len() == 8 && given.contains(&standard) && given.contains(&learned));
}

#[tokio::test]
async fn know_how_is_checked_against_the_versions_and_files_at_hand() {
    let mut tacit = Tacit::by_keyword();
    let old = know_how(&tacit, "In pydantic 1, serialise a model with dict().").await;
    let new = know_how(&tacit, "Since pydantic 2, serialise a model with model_dump().").await;
    const NO_YAML: &str = "ModuleNotFoundError: No module named 'yaml'";
    tacit.repository(&[("requirements.txt", "pydantic==2.7.1\n")]);
    tacit.learn("one", episode("python main.py", NO_YAML, "pip install -r requirements.txt"));
    tacit.text(&["edit", tacit.fixes(NO_YAML)[0]["id"].as_str().unwrap(), "--everywhere"]);
    let context = tacit.json(&["recall", "serialise the model"]);
    assert_eq!(ids(&context["references"]), [&*new]);
    assert_eq!(context["receipt"]["withheld"], gave_way(&old, "other-version", None));
    tacit.write("requirements.txt", "pydantic==1.10.2\n");
    assert_eq!(tacit.recalled("references", "serialise the model"), [&*old]);
    assert_eq!(tacit.recalled("references", "serialise the model for pydantic 2").len(), 2);

    tacit.enter("other");
    tacit.repository(&[("pyproject.toml", "")]);
    let request = "python has no module named yaml";
    assert_eq!(tacit.json(&["recall", request])["receipt"]["withheld"][0]["why"], "missing-files");
    let for_error = tacit.json_with(&["recall", "--error"], NO_YAML)["text"].as_str().unwrap().to_owned();
    assert!(for_error.contains("but this project has no requirements.txt"), "{for_error}");
    tacit.write("requirements.txt", "");
    assert_eq!(tacit.recalled("references", request).len(), 1);
}

#[test]
fn a_fix_from_another_version_says_so() {
    let tacit = Tacit::by_keyword();
    const ERROR: &str = "RuntimeError: Operator bpy.ops.mesh.bevel.poll() failed, context is incorrect";
    let on = |version: &str| json!({"tool": "blender", "attributes": {"version": version}});
    tacit.learn(
        "one",
        with(on("3.6.2"), episode("bpy.ops.mesh.bevel()", ERROR, "bpy.ops.object.mode_set(mode='EDIT')")),
    );
    let given = || tacit.json_with(&["recall", "--error"], ERROR)["text"].as_str().unwrap().to_owned();
    assert!(given().contains("mode_set") && !given().contains("in use here"));
    tacit.observe("two", with(on("4.2.0"), [json!({"ok": true})]));
    assert!(given().contains("but blender 4.2 is in use here"), "{}", given());
}

#[test]
fn the_newer_version_wins_unless_the_request_names_a_date() {
    let tacit = Tacit::by_meaning();
    tacit.load([
        json!({"key": "old", "text": "The API rate limit is 100 requests a minute.", "at": "2022-03-10T09:00:00Z"}),
        json!({"key": "new", "text": "The API rate limit is now 500 requests a minute.", "at": "2024-08-01T09:00:00Z"}),
    ]);
    tacit.settle();
    for request in ["stay under the API rate limit", "what is the API rate limit?"] {
        let context = tacit.json(&["recall", request]);
        assert_eq!(field(&context["references"], "key"), ["new"]);
        assert_eq!(context["receipt"]["withheld"][0]["why"], "older");
    }
    let context = tacit.json(&["recall", "what was the API rate limit in March 2022?"]);
    assert_eq!(field(&context["references"], "key")[0], "old");
    assert!(context["text"].as_str().unwrap().contains("on 2022-03-10"));
    assert_eq!(field(&tacit.json(&["recall", "what did we learn in August 2024?"])["references"], "key"), ["new"]);
}

#[test]
fn what_says_tomorrow_is_given_with_the_day_on_which_it_was_last_said() {
    let tacit = Tacit::by_keyword();
    let freeze = "The release freeze starts tomorrow.";
    let said = |text, kind| json!({"text": text, "kind": kind, "at": "2026-03-02T09:00:00Z"});
    tacit.load([
        said(freeze, "fact"),
        said("The old certificate expires in two weeks.", "fact"),
        said("The staging server is called heron.", "fact"),
    ]);
    let is_dated = |request| tacit.text(&["recall", request]).contains("on 2026-03-02");
    assert!(is_dated("the release freeze") && is_dated("the old certificate") && !is_dated("the staging server"));
    tacit.remember(freeze, &[]);
    assert!(!is_dated("the release freeze") && tacit.text(&["recall", "the release freeze"]).contains(" on 2"));
    tacit.load([said("Never deploy until next week.", "rule")]);
    assert!(is_dated("hello"));
}

#[test]
fn near_duplicates_take_one_place() {
    let tacit = Tacit::by_meaning();
    let openings = [
        "",
        "Note that ",
        "Remember that ",
        "Mind that ",
        "Be aware that ",
        "As we know, ",
        "Of course, ",
        "FYI, ",
        "Also, ",
    ];
    tacit.load(openings.map(|opening| json!({"key": opening.len().to_string() + opening, "kind": "fact", "text": format!("{opening}the search index is rebuilt every night from the orders database.")})));
    let other = tacit.remember("Rebuilding the search index needs twice its size in free disk space.", &[]);
    tacit.settle();
    let given = tacit.recalled("references", "rebuild the search index every night");
    assert!(given.len() == 2 && given.contains(&other), "{given:?}");
}

#[test]
fn a_follow_up_leans_on_the_files_in_hand_and_the_last_topic() {
    let tacit = Tacit::by_meaning().patient();
    tacit.repository(&[("src/tax.py", "def rate():\n    return 19\n"), ("src/thumbnail_cache.py", "")]);
    let anchored = tacit.remember("Legal reviews any change to this.", &["--fact", "--cite", "src/tax.py#rate"]);
    let named = tacit.remember("The thumbnail cache is keyed by file name, not by content.", &[]);
    let given = |flags: &[&str]| ids(&tacit.json(&[&["recall", "now fix it"], flags].concat())["references"]);
    assert_eq!(given(&[]), NONE);
    assert_eq!(given(&["--file", "src/tax.py"]), [anchored]);
    assert_eq!(given(&["--file", "src/thumbnail_cache.py"]), [named]);

    let chat = tacit.chat("claude", "one");
    chat.say("look into the payroll export, xylophone").is_silent();
    tacit.remember("The payroll export rounds each line before it sums them.", &[]);
    chat.say("thanks").is_silent();
    chat.say("now fix it").gives(&["rounds each line"], &[]);
    tacit.chat("claude", "two").say("now fix it").is_silent();
    assert!(tacit.files_holding("xylophone").is_empty());
}

#[test]
fn a_note_on_the_topic_does_not_answer_a_question() {
    let tacit = Tacit::by_meaning();
    let id = tacit.remember("The library's reading room is on the third floor, past the map collection.", &[]);
    assert_eq!(tacit.recalled("references", "where is the reading room?"), [id]);
    let explained = tacit.json(&["recall", "who founded the library?", "--explain"]);
    assert_eq!(
        (ids(&explained["references"]).len(), &explained["explanations"][0]["left_out"]),
        (0, &json!("no-answer"))
    );
}

#[test]
fn a_huge_prompt_code_alone_and_a_thousand_rules_are_answered_and_the_cuts_are_said() {
    let tacit = Tacit::by_meaning().patient();
    tacit.remember("The payroll export rounds each line before it sums them.", &[]);
    let pasted = "at com.example.Frame.run(Frame.java:17)\n".repeat(27_000);
    tacit
        .chat("claude", "huge")
        .say(&format!("{pasted}\nwhy is the payroll export sum off by rounding?"))
        .gives(&["rounds each"], &[]);
    assert!(tacit.text(&["used"]).contains("only the first and last 2 KB"));
    for nothing in ["", " \n", "fn main() { let x = [1, 2]; }", "{}[]();"] {
        tacit.chat("claude", "odd").say(nothing).is_silent();
    }

    tacit.load((0..1_000).map(|n| json!({"text": format!("Always run check {n} first."), "kind": "rule"})));
    let heard = tacit.chat("claude", "many").say("change the payroll export");
    heard.gives(&["check 0 first", "Left out for lack of room"], &[]).tells("no room for");
    assert!(heard.context.len() <= 10_000);
}
