//! The wasm exports, in real browsers, with the values that only JavaScript has.
#![cfg(target_arch = "wasm32")]

use js_sys::{JSON, eval};
use scenekeeper::wasm::pure::{entry_strategy, format_messages, parse_response, validate_response};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

fn js(source: &str) -> JsValue {
    eval(&format!("({source})")).unwrap()
}

fn plain(value: JsValue) -> Value {
    serde_json::from_str(&String::from(JSON::stringify(&value).unwrap())).unwrap()
}

fn strategy(entry: &str) -> String {
    entry_strategy(js(entry))
}

#[wasm_bindgen_test]
fn constant_wins_over_vectorized_and_that_over_normal() {
    let entries = [
        "{constant: true, vectorized: true}",
        "{constant: true}",
        "{constant: false, vectorized: true}",
        "{uid: 3, constant: false, vectorized: false}",
        "{}",
    ];
    assert_eq!(entries.map(strategy), ["constant", "constant", "vectorized", "normal", "normal"]);
}

#[wasm_bindgen_test]
fn only_the_boolean_true_counts() {
    for value in ["1", "'true'", "null", "NaN", "undefined", "new Boolean(true)", "[true]", "1n"] {
        assert_eq!(strategy(&format!("{{constant: {value}, vectorized: {value}}}")), "normal", "{value}");
    }
}

#[wasm_bindgen_test]
fn no_entry_makes_the_strategy_throw() {
    for entry in ["null", "undefined", "7", "'constant'", "Symbol()", "{get constant() { throw new Error() }}"] {
        assert_eq!(strategy(entry), "normal", "{entry}");
    }
}

const CHAT: &str = r"[
    {name: 'Ode', mes: 'Rain.'}, {name: 'Me', is_user: true, mes: 'Wet \ud83d'}, {name: 'Ode', mes: ' '}, null,
    {mes: 'Note', extra: {type: 'system'}}, {name: 'Ode', mes: 'Hidden', is_system: true}, {name: 'Ode', mes: 'Sun.', extra: null}]";

#[wasm_bindgen_test]
fn formatting_lists_story_messages_by_their_numbers() {
    let formatted = "Message #0 [CHARACTER]: Rain.\nMessage #1 [USER]: Wet \u{fffd}\nMessage #6 [CHARACTER]: Sun.";
    let range = plain(format_messages(js(CHAT), -5.0, f64::INFINITY, "both".into()).unwrap());
    assert_eq!(range, json!({"formatted": formatted, "filteredIndices": [0, 1, 6]}));
}

#[wasm_bindgen_test]
fn formatting_follows_the_filter_and_refuses_an_unknown_one() {
    let indices = |which: &str| {
        format_messages(js(CHAT), 1.0, 6.0, which.into()).ok().map(|range| plain(range)["filteredIndices"].take())
    };
    assert_eq!(["user", "character", "nobody"].map(indices), [Some(json!([1])), Some(json!([6])), None]);
}

#[wasm_bindgen_test]
fn validation_applies_each_rule() {
    let verdict = |at: &str| plain(validate_response(js(at), 10, 20, vec![10, 11, 12, 13, 14, 16], 4));
    assert_eq!([verdict("false"), verdict("14")], [json!({"valid": true}), json!({"valid": true})]);
    for (at, reason) in [
        ("21", "range"),
        ("15", "filtered"),
        ("13", "minimum"),
        ("true", "number"),
        ("'14'", "number"),
        ("14.5", "number"),
        ("NaN", "number"),
    ] {
        assert!(verdict(at)["reason"].as_str().unwrap().contains(reason), "{at}");
    }
}

#[wasm_bindgen_test]
fn the_parser_reads_both_forms_and_refuses_a_flood_of_brackets() {
    let list = plain(parse_response(
        r#"<think>12?</think>{"breaks":[{"sceneBreakAt":20},{"sceneBreakAt":30,"confidence":"80%"}]}"#,
        None,
    ));
    assert_eq!((&list["sceneBreakAt"], &list["breaks"][1]["confidence"]), (&json!(20), &json!(0.8)));
    assert_eq!(plain(parse_response("false}", Some(r#"{"sceneBreakAt":"#.into())))["sceneBreakAt"], false);
    assert_eq!(plain(parse_response(&"[".repeat(2_000_000), None))["valid"], false);
}
