//! The values that a type allows, written out with all that they require.

use super::Suggestion;
use super::template::Template;
use crate::analysis::ide::hover::describe_model;
use crate::knowledge::types::{Field, Object, Scalars, Type};
use crate::knowledge::{api, models};
use crate::syntax::json::literal;

/// Optional fields that are nearly always wanted.
static USUAL: &[(&Object, &[&str])] = &[
    (&api::REQUEST, &["model", "max_tokens"]),
    (&api::SYSTEM_MESSAGE, &["content"]),
    (&api::TOOL_RESULT_BLOCK, &["content"]),
    (&api::TOOL, &["description"]),
    (&api::INPUT_SCHEMA, &["properties"]),
];

const NUMBERS: &[(&str, &str)] = &[
    ("max_tokens", "4096"),
    ("budget_tokens", "1024"),
    ("temperature", "0.7"),
    ("top_p", "0.9"),
    ("top_k", "40"),
    ("max_uses", "5"),
    ("total", "64000"),
    ("server_timeout_minutes", "30"),
    ("display_width_px", "1024"),
    ("display_height_px", "768"),
];

/// A schema that structured output takes.
const CLOSED_SCHEMA: &str = r#"{"type": "object", "properties": {}, "additionalProperties": false}"#;

/// Proposes a value for a field of an object, from what the rest of the file holds.
pub type Proposer<'p> = &'p dyn Fn(Option<&Object>, &str) -> Option<Template>;

#[derive(Clone, Copy)]
pub struct Values<'p>(pub Proposer<'p>);

impl Values<'_> {
    /// All that can be listed. Free text and numbers cannot.
    pub fn choices(self, expected: &'static Type) -> Vec<Suggestion> {
        let describe = |word| models::find(word).map(describe_model).unwrap_or_default();
        let words = expected
            .words
            .iter()
            .map(|word| Suggestion::value(word, describe(word), Template::text(literal(word))));
        let flags = ["true", "false"].into_iter().filter(|_| expected.scalars.contains(Scalars::BOOLEAN));
        let flags = flags.map(|flag| Suggestion::value(flag, "", Template::text(flag)));
        let objects = expected.objects.iter().map(|object| Suggestion {
            object: Some(object),
            ..Suggestion::value(object.tags.first().unwrap_or(&"{…}"), object.doc, self.object(object))
        });
        let lists = expected.items.into_iter().flat_map(|item| self.choices(item));
        let lists = lists.map(|item| item.map(|item| Template::list([item])));
        words.chain(flags).chain(objects).chain(lists).collect()
    }

    /// The ways to write a field, the most usual first.
    pub fn members(self, owner: Option<&Object>, field: &Field) -> Vec<Template> {
        let forms = match self.blank(owner, field.name, field.value) {
            Some(blank) => vec![blank],
            None => self.choices(field.value).into_iter().flat_map(|choice| choice.forms).collect(),
        };
        let is_one_of_many = forms.len() > 1 && field.value.objects.is_empty() && field.value.items.is_none();
        let editable = |form: Template| if is_one_of_many { Template::stop(&form.plain()) } else { form };
        forms.into_iter().map(|form| Template::member(field.name, editable(form))).collect()
    }

    pub fn object(self, object: &'static Object) -> Template {
        Template::object(self.fields(object, |_| true))
    }

    /// The fields that an object needs, among those that are `wanted`.
    pub fn fields(self, object: &'static Object, wanted: impl Fn(&Field) -> bool) -> Vec<Template> {
        let is_usual = |field: &Field| {
            USUAL.iter().any(|(owner, names)| *owner == object && names.contains(&field.name))
        };
        let fields =
            object.fields.iter().filter(|field| (field.is_required || is_usual(field)) && wanted(field));
        fields
            .map(|field| Template::member(field.name, self.usual(Some(object), field.name, field.value)))
            .collect()
    }

    fn usual(self, owner: Option<&Object>, name: &str, expected: &'static Type) -> Template {
        self.blank(owner, name, expected).unwrap_or_else(|| {
            match (expected.words, expected.objects, expected.items) {
                ([word, others @ ..], ..) if others.is_empty() || name == "type" => {
                    Template::text(literal(word))
                }
                ([word, ..], ..) => Template::stop(&literal(word)),
                (_, [object, ..], _) => self.object(object),
                (_, _, Some(item)) => Template::list([self.usual(owner, name, item)]),
                _ => Template::stop("false"),
            }
        })
    }

    /// For a value that only the person knows.
    fn blank(self, owner: Option<&Object>, name: &str, expected: &'static Type) -> Option<Template> {
        let takes = |scalar| expected.scalars.contains(scalar);
        if let Some(proposal) = (self.0)(owner, name) {
            Some(proposal)
        } else if takes(Scalars::STRING) && expected.words.is_empty() {
            let is_address = name.to_lowercase().ends_with("url");
            Some(if is_address {
                Template::string("https://", "https://example.org")
            } else {
                Template::string("", "x")
            })
        } else if takes(Scalars::NUMBER) {
            Some(Template::number(
                NUMBERS.iter().find(|(field, _)| *field == name).map_or("1", |(_, number)| number),
            ))
        } else if name == "schema" {
            Some(Template::text(CLOSED_SCHEMA))
        } else if takes(Scalars::ANY) || expected.values.is_some() {
            Some(Template::object([]))
        } else {
            let item = expected.items.filter(|_| expected.words.is_empty() && !takes(Scalars::BOOLEAN))?;
            Some(Template::list([self.blank(owner, name, item)?]))
        }
    }
}
