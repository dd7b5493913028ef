//! The keywords of tool schemas, held to another implementation of the meta-schema.

use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_as, check_ignored, options};

const CODE: &str = "invalid-schema-keyword";

fn with_root(schema: Value) -> Value {
    with(
        request([]),
        json!({"tools": [{"name": "lookup", "input_schema": with(json!({"type": "object"}), schema)}]}),
    )
}

fn with_property(schema: &Value) -> Value {
    with_root(json!({"properties": {"x": schema}}))
}

#[test]
fn the_table_agrees_with_the_meta_schema_on_every_keyword() {
    let keywords = "$id $schema $ref $anchor $dynamicRef $dynamicAnchor $vocabulary $comment $defs definitions dependencies \
        $recursiveAnchor $recursiveRef prefixItems items contains additionalProperties properties patternProperties \
        dependentSchemas propertyNames if then else allOf anyOf oneOf not unevaluatedItems unevaluatedProperties type const \
        enum multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems minItems \
        uniqueItems maxContains minContains maxProperties minProperties required dependentRequired title description default \
        deprecated readOnly writeOnly examples format contentEncoding contentMediaType contentSchema nullable additionalItems";
    let values = json!([
        null, true, false, 0, 2, 2.0, -1, 1.5, "", "string", "int", "1a", "5", "a#b", "a#", [], ["string"], ["string", "string"],
        ["string", null], [{}], [true, {"type": "int"}], [1], {}, {"a": true}, {"a": {}}, {"a": ["b"]}, {"a": ["b", "b"]},
        {"a": "number"}, {"type": "null"}, {"type": 1}, {"items": [{}]}, {"required": true}
    ]);
    for keyword in keywords.split_whitespace() {
        for value in values.as_array().unwrap() {
            let schema = json!({keyword: value});
            let linted = Linted::new(&with_property(&schema).to_string(), options("request.json", ""));
            let is_valid = jsonschema::draft202012::meta::validator().is_valid(&schema);
            assert_eq!(linted.findings.is_empty(), is_valid, "{schema}: {}", linted.messages());
        }
    }
}

#[test]
fn each_usual_fault_is_mended_as_it_was_meant() {
    for (bad, good) in [
        (json!({"type": "int"}), json!({"type": "integer"})),
        (json!({"type": ["String", "null"]}), json!({"type": ["string", "null"]})),
        (json!({"type": ["string", null]}), json!({"type": ["string", "null"]})),
        (json!({"type": "any"}), json!({})),
        (json!("number"), json!({"type": "number"})),
        (json!({"minimum": 0, "exclusiveMinimum": true}), json!({"exclusiveMinimum": 0})),
        (json!({"maximum": 9, "exclusiveMaximum": false}), json!({"maximum": 9})),
        (json!({"items": [{}], "additionalItems": false}), json!({"prefixItems": [{}], "items": false})),
        (json!({"required": ["a", "a"]}), json!({"required": ["a"]})),
        (json!({"required": false}), json!({})),
        (json!({"description": null}), json!({})),
        (json!({"properties": []}), json!({"properties": {}})),
        (
            json!({"properties": {"required": "string"}}),
            json!({"properties": {"required": {"type": "string"}}}),
        ),
        (json!({"maxLength": "5"}), json!({"maxLength": 5})),
        (json!({"anyOf": []}), json!({})),
    ] {
        assert_eq!(check(&with_property(&bad), &[CODE]).mended(), with_property(&good));
    }
}

#[test]
fn a_flag_on_each_property_becomes_the_objects_list() {
    let flagged =
        with_root(json!({"properties": {"a": {"required": true}, "b": {"required": true}, "c": {}}}));
    let listed = with_root(json!({"properties": {"a": {}, "b": {}, "c": {}}, "required": ["a", "b"]}));
    assert_eq!(check(&flagged, &[CODE; 2]).mended(), listed);
}

#[test]
fn what_the_sdk_allows_at_the_root_is_left_alone() {
    check(&with_root(json!({"properties": null, "required": null})), &[]);
}

#[test]
fn an_output_format_is_judged_too() {
    let format = |schema| {
        with(request([]), json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}}))
    };
    check(&format(json!({"type": "str"})), &[CODE]);
    check(&format(json!({"type": "string", "enum": []})), &["unsupported-strict-schema"]);
}

#[test]
fn an_mcp_servers_list_names_the_tool_at_fault() {
    let listed = |schema| {
        let good = json!({"name": "good", "title": "Good", "inputSchema": {"type": "object"}, "outputSchema": {"anyOf": []}});
        json!({"tools": [good, {"name": "bad", "inputSchema": with(json!({"type": "object"}), schema)}]})
    };
    let reply = |result| json!({"jsonrpc": "2.0", "id": 1, "result": result});
    check_as("tools.json", &listed(json!({})), &[]);
    check_as("tools.json", &listed(json!({"anyOf": [{}]})), &["top-level-schema-combinator:warning"]);
    check_as("tools.json", &listed(json!({"properties": {"a[]": {}}})), &["invalid-property-key"]);
    let linted = check_as("tools.json", &reply(listed(json!({"title": null}))), &[CODE]);
    assert!(linted.messages().starts_with("Tool `bad`: "));
    assert_eq!(linted.mended(), reply(listed(json!({}))));
    check_ignored(
        "tools.json",
        r#"{"tools": [{"name": "saw", "inputSchema": "./saw.json"}, {"name": "axe", "type": "int"}]}"#,
    );
}
