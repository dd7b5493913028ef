//! Text to insert, with the places that are left for the person to fill.

use std::fmt::Write;

use crate::base::text::Span;
use crate::syntax::json::literal;

#[derive(Clone, Default)]
pub struct Template(Vec<Part>);

#[derive(Clone)]
enum Part {
    Text(String),
    /// The cursor stops here.
    Stop(String),
    /// A whole value that is only a proposal, and a believable one to try in its place.
    Blank {
        proposal: String,
        sample: String,
    },
}

impl Template {
    pub fn text(text: impl Into<String>) -> Template {
        Template(vec![Part::Text(text.into())])
    }

    pub fn stop(text: &str) -> Template {
        Template(vec![Part::Stop(text.to_owned())])
    }

    pub fn string(proposal: &str, sample: &str) -> Template {
        Template(vec![Part::Blank { proposal: literal(proposal), sample: literal(sample) }])
    }

    pub fn number(proposal: &str) -> Template {
        Template(vec![Part::Blank { proposal: proposal.to_owned(), sample: proposal.to_owned() }])
    }

    pub fn member(key: &str, value: Template) -> Template {
        value.between(&format!("{}: ", literal(key)), "")
    }

    pub fn object(members: impl IntoIterator<Item = Template>) -> Template {
        let members = Template::joined(members, ", ");
        if members.0.is_empty() { Template::stop("") } else { members }.between("{", "}")
    }

    pub fn list(items: impl IntoIterator<Item = Template>) -> Template {
        Template::joined(items, ", ").between("[", "]")
    }

    pub fn joined(all: impl IntoIterator<Item = Template>, separator: &str) -> Template {
        let parts = all
            .into_iter()
            .flat_map(|template| [Part::Text(separator.to_owned())].into_iter().chain(template.0));
        Template(parts.skip(1).collect())
    }

    pub fn between(self, before: &str, after: &str) -> Template {
        Template(
            [Part::Text(before.to_owned())]
                .into_iter()
                .chain(self.0)
                .chain([Part::Text(after.to_owned())])
                .collect(),
        )
    }

    pub fn plain(&self) -> String {
        let text =
            |(Part::Text(text) | Part::Stop(text) | Part::Blank { proposal: text, .. }): &Part| text.clone();
        self.0.iter().map(text).collect()
    }

    /// In the syntax of LSP's snippets.
    pub fn snippet(&self) -> String {
        let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$");
        let (mut snippet, mut stops) = (String::new(), 0);
        for part in &self.0 {
            match part {
                Part::Text(text) => snippet += &escaped(text),
                Part::Stop(text) | Part::Blank { proposal: text, .. } => {
                    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
                    let quote = if inner.is_some() { "\"" } else { "" };
                    stops += 1;
                    let _ = write!(
                        snippet,
                        "{quote}${{{stops}:{}}}{quote}",
                        escaped(inner.unwrap_or(text)).replace('}', "\\}")
                    );
                }
            }
        }
        snippet
    }

    /// With every blank filled, and where those are.
    pub fn filled(&self) -> (String, Vec<Span>) {
        let (mut filled, mut blanks) = (String::new(), Vec::new());
        for part in &self.0 {
            let (Part::Text(text) | Part::Stop(text) | Part::Blank { sample: text, .. }) = part;
            if let Part::Blank { .. } = part {
                blanks.push(Span::from(filled.len()..filled.len() + text.len()));
            }
            filled += text;
        }
        (filled, blanks)
    }
}
