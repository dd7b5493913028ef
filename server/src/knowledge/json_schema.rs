//! What each keyword of JSON Schema 2020-12 takes, by its meta-schema. Any other keyword takes anything.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Schema,
    /// At least one.
    Schemas,
    /// An object whose values are of this kind.
    Map(&'static Takes),
    Type,
    /// Strings, each once.
    Names,
    SchemaOrNames,
    List,
    String,
    Anchor,
    /// An address with no fragment.
    Address,
    Boolean,
    Number,
    Positive,
    Count,
}

use Takes::*;

pub const TYPES: &[&str] = &["string", "number", "integer", "boolean", "object", "array", "null"];

/// What programming languages call them.
const TYPE_SYNONYMS: &[(&str, &[&str])] = &[
    ("string", &["str", "text"]),
    ("number", &["float", "double", "decimal"]),
    ("integer", &["int", "long", "int32", "int64"]),
    ("boolean", &["bool"]),
    ("object", &["dict", "map"]),
    ("array", &["list", "tuple"]),
    ("null", &["none", "nonetype"]),
];

#[rustfmt::skip]
pub static KEYWORDS: &[(Takes, &[&str])] = &[
    (Type, &["type"]),
    (String, &[
        "description", "title", "format", "pattern", "$ref", "$schema", "$comment", "$dynamicRef", "$recursiveRef",
        "contentEncoding", "contentMediaType",
    ]),
    (Map(&Schema), &["properties", "$defs", "definitions", "patternProperties", "dependentSchemas"]),
    (Names, &["required"]),
    (Schema, &[
        "items", "additionalProperties", "not", "contains", "propertyNames", "if", "then", "else", "unevaluatedItems",
        "unevaluatedProperties", "contentSchema",
    ]),
    (List, &["enum", "examples"]),
    (Schemas, &["anyOf", "allOf", "oneOf", "prefixItems"]),
    (Number, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
    (Count, &[
        "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains",
    ]),
    (Positive, &["multipleOf"]),
    (Boolean, &["uniqueItems", "deprecated", "readOnly", "writeOnly"]),
    (Map(&Names), &["dependentRequired"]),
    (Map(&SchemaOrNames), &["dependencies"]),
    (Map(&Boolean), &["$vocabulary"]),
    (Anchor, &["$anchor", "$dynamicAnchor", "$recursiveAnchor"]),
    (Address, &["$id"]),
];

pub fn takes(keyword: &str) -> Option<Takes> {
    KEYWORDS.iter().find(|(_, keywords)| keywords.contains(&keyword)).map(|(takes, _)| *takes)
}

/// The type that a word stands for.
pub fn type_meant_by(word: &str) -> Option<&'static str> {
    let synonym =
        TYPE_SYNONYMS.iter().find(|(_, others)| others.iter().any(|other| other.eq_ignore_ascii_case(word)));
    synonym.map(|(meant, _)| *meant).or_else(|| super::near_miss(word, TYPES.iter().copied()))
}

impl Takes {
    pub fn noun(self) -> &'static str {
        match self {
            Schema => "a schema, which is an object or a boolean",
            Schemas => "a list of one or more schemas",
            Map(_) => "an object",
            Type => "the name of a type, or a list of one or more",
            Names => "a list of names",
            SchemaOrNames => "a schema or a list of names",
            List => "a list",
            String => "a string",
            Anchor => "a name that starts with a letter or `_`",
            Address => "an address with no fragment",
            Boolean => "`true` or `false`",
            Number => "a number",
            Positive => "a number above 0",
            Count => "a whole number, 0 or more",
        }
    }
}
