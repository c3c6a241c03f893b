//! Confirming, forgetting and remembering.

use std::fs;

use serde_json::{Value, json};

use super::editor::{Editor, range};
use super::{LIMITS, changed, name_on, project};
use crate::support::{Tacit, eventually, field};

fn newest(tacit: &Tacit) -> Value {
    tacit.json(&["list"])["learnings"].as_array().unwrap().last().unwrap().clone()
}

#[test]
fn an_outdated_learning_is_confirmed_or_forgotten_from_its_actions() {
    let (tacit, id) = project();
    let mut editor = Editor::start(&tacit);
    editor.open("limits.py");
    let (cursor, unbidden) = (range((3, 0), (3, 0)), json!({"diagnostics": [], "triggerKind": 2}));
    assert!(editor.actions("limits.py", cursor.clone(), unbidden).is_empty());
    editor.save("limits.py", &changed());
    editor.marks("limits.py", &name_on(2));
    let actions = editor.actions("limits.py", cursor.clone(), json!({"diagnostics": []}));
    let (uri, chosen) = (editor.uri("limits.py"), json!({"uri": editor.uri("limits.py"), "id": id}));
    assert_eq!(field(&json!(actions), "command"), ["tacit.confirm", "tacit.forget", "tacit.remember"]);
    assert_eq!(
        editor.greeting["capabilities"]["executeCommandProvider"]["commands"],
        json!(["tacit.confirm", "tacit.forget", "tacit.remember", "tacit.undo"])
    );
    let arguments: Vec<&Value> = actions.iter().map(|action| &action["arguments"]).collect();
    assert_eq!(json!(arguments), json!([[chosen], [chosen], [{"uri": uri, "range": cursor}]]));

    editor.execute("tacit.forget", chosen.clone()).unwrap();
    editor.marks("limits.py", &[]);
    let offer = editor.answers("window/showMessageRequest", json!({"title": "Undo"}));
    assert!(offer["message"].as_str().unwrap().contains(&format!("tacit forget {} --undo", &id[..8])));
    editor.marks("limits.py", &name_on(2));

    editor.edit("limits.py", range((3, 11), (3, 12)), "7");
    assert!(editor.execute("tacit.confirm", chosen.clone()).unwrap_err().contains("save or reload"));
    editor.edit("limits.py", range((3, 11), (3, 12)), "5");
    assert_eq!(editor.execute("tacit.confirm", chosen), Ok(json!({"id": id})));
    editor.hears("is confirmed");
    editor.marks("limits.py", &[]);
    assert_eq!(tacit.freshness(&id), "fresh");

    assert_eq!(editor.execute("tacit.undo", json!(null)), Ok(json!({"ids": [id]})));
    editor.marks("limits.py", &name_on(2));
}

#[test]
fn remembering_cites_the_narrowest_thing_that_holds_the_selection() {
    let (tacit, _) = project();
    let mut editor = Editor::start(&tacit);
    editor.open("limits.py");
    editor.edit("limits.py", range((0, 0), (0, 0)), "# unsaved\n");
    let mut remember = |range: Value, text: &str| {
        editor.execute("tacit.remember", json!({"uri": editor.uri("limits.py"), "range": range, "text": text}))
    };
    let cases = [
        (range((7, 6), (7, 6)), "limits.py#delay"),
        (range((5, 0), (8, 0)), "limits.py#delay"),
        (range((5, 0), (3, 0)), "limits.py#retries"),
        (range((1, 0), (4, 2)), "limits.py:1-4"),
    ];
    for (number, (range, citation)) in cases.into_iter().enumerate() {
        let kept = remember(range, &format!("Limit number {number} is on purpose.")).unwrap();
        let learning = tacit.json(&["why", kept["id"].as_str().unwrap()]);
        assert_eq!(field(&learning["cites"], "citation"), [citation]);
        assert_eq!([&learning["origin"]["caller"], &learning["origin"]["channel"]], ["person", "editor"]);
    }

    let refusals = [
        (range((0, 0), (1, 3)), "Fine.", "the selection has unsaved edits"),
        (range((2, 0), (2, 0)), "Fine.", "the selection is blank"),
        (range((90, 0), (u32::MAX, 0)), "Fine.", "the selection is blank"),
        (range((1, 0), (1, 0)), " ", "empty"),
    ];
    for (range, text, refusal) in refusals {
        let error = remember(range, text).unwrap_err();
        assert!(error.contains(refusal), "{error}");
    }
    editor.edit("limits.py", range((7, 11), (7, 13)), "20");
    let head = json!({"uri": editor.uri("limits.py"), "range": range((6, 0), (6, 3)), "text": "Fine."});
    assert!(editor.execute("tacit.remember", head).unwrap_err().contains("limits.py#delay has unsaved edits"));
    assert_eq!(tacit.listed(&[]).len(), 5);
}

#[test]
fn a_draft_is_remembered_when_it_is_saved_and_reworded_when_it_is_saved_again() {
    let (tacit, _) = project();
    let mut editor = Editor::start(&tacit);
    editor.open("limits.py");
    let (draft, blank) =
        (editor.draft("limits.py", range((0, 0), (0, 6))), editor.draft("limits.py", range((6, 0), (6, 0))));
    let remarks = fs::read_to_string(&draft).unwrap();
    assert!(remarks.contains("about limits.py:1, and save"), "{remarks}");

    editor.save("limits.py", &format!("import re\n{LIMITS}"));
    fs::write(&draft, format!("It is imported for its side efects.{remarks}")).unwrap();
    editor.hears("a fact that cites limits.py:2");
    fs::write(&draft, format!("{remarks}It is imported\r\nfor its side effects.\r\n")).unwrap();
    editor.hears("updated");
    assert_eq!(newest(&tacit)["text"], "It is imported\nfor its side effects.");
    assert_eq!(tacit.listed(&[]).len(), 2);

    let uri = format!("file://{}", draft.display());
    editor.open_uri(&uri, "");
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    eventually("the draft is removed", || !draft.exists());

    let last = editor.draft("limits.py", range((7, 0), (7, 0)));
    fs::write(&last, "The delay is in seconds.").unwrap();
    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(newest(&tacit)["text"], "The delay is in seconds.");
    assert!(!last.exists() && !blank.exists());
}

#[test]
fn a_draft_that_cannot_be_remembered_is_kept() {
    let (tacit, _) = project();
    let mut editor = Editor::start(&tacit);
    editor.open("limits.py");
    let (draft, late) =
        (editor.draft("limits.py", range((6, 0), (6, 0))), editor.draft("limits.py", range((0, 0), (0, 0))));
    tacit.json(&["stop"]);
    editor.hears("has been stopped");
    fs::write(&draft, "The delay is in seconds.").unwrap();
    assert!(editor.hears("Your text is still in").contains("run `tacit start`"));
    tacit.json(&["start"]);
    editor.hears("connected");
    fs::write(&draft, "The delay is in seconds.").unwrap();
    editor.hears("remembered");

    editor.save("limits.py", &LIMITS.replace("os", "sys"));
    fs::write(&late, "This import is needed.").unwrap();
    editor.hears("limits.py:1 has changed since");
    assert!(String::from_utf8(editor.quit().stderr).unwrap().contains(late.to_str().unwrap()));
    assert_eq!(fs::read_to_string(late).unwrap(), "This import is needed.");
}

#[test]
fn an_editor_that_can_only_show_messages_is_told_where_the_draft_is_and_how_to_undo() {
    let mut tacit = Tacit::by_keyword();
    tacit.enter("plain");
    tacit.write("src/limits.py", LIMITS);
    let mut editor = Editor::with(&tacit, json!({}));
    editor.open("src/limits.py");
    let uri = editor.uri("src/limits.py");
    editor.execute("tacit.remember", json!({"uri": uri, "range": range((3, 0), (3, 0))})).unwrap();
    let directions = editor.hears("Tacit: open ");
    fs::write(directions["Tacit: open ".len()..].split(',').next().unwrap(), "Three is the *most*.").unwrap();
    editor.hears("cites src/limits.py#retries");

    let id = &tacit.listed(&[])[0];
    let hover = editor.shows("src/limits.py", 3, "most");
    assert_eq!(hover, format!("Tacit fact · stated · fresh · {}\nThree is the *most*.", &id[..8]));
    editor.execute("tacit.forget", json!({"uri": uri, "id": id})).unwrap();
    editor.hears("--undo");
}
