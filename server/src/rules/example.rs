//! A rule's bad and good example, written once with the difference marked as `«bad¦good»`.

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub file: &'static str,
    /// The `turnlint.toml` that the example needs, if any.
    pub settings: &'static str,
    shape: Shape,
    template: &'static str,
}

/// How much of the file the template is. The rest is a plain request.
#[derive(Clone, Copy, Debug)]
enum Shape {
    File,
    Fields,
    Messages,
}

impl Example {
    pub const fn file(file: &'static str, template: &'static str) -> Example {
        Example { file, settings: "", shape: Shape::File, template }
    }

    /// Top-level fields of a request.
    pub const fn fields(template: &'static str) -> Example {
        Example { shape: Shape::Fields, ..Example::file("request.json", template) }
    }

    /// The messages that follow a user's question.
    pub const fn messages(template: &'static str) -> Example {
        Example { shape: Shape::Messages, ..Example::file("request.json", template) }
    }

    pub const fn with_settings(self, settings: &'static str) -> Example {
        Example { settings, ..self }
    }

    /// The bad example as the manual shows it.
    pub fn bad(&self) -> String {
        self.render(0)
    }

    /// The bad example with its abbreviations written out.
    pub fn bad_in_full(&self) -> Vec<u8> {
        written_out(&self.bad())
    }

    pub fn good(&self) -> String {
        self.render(1)
    }

    pub fn good_in_full(&self) -> Vec<u8> {
        written_out(&self.good())
    }

    fn render(&self, side: usize) -> String {
        let parts = self.template.split(['«', '»']).enumerate();
        let text: String =
            parts.map(|(at, part)| part.split('¦').nth(at % 2 * side).unwrap_or_default()).collect();
        let margin = text
            .lines()
            .find(|line| !line.trim().is_empty())
            .map_or(0, |line| line.len() - line.trim_start().len());
        let indented = |indent: &str| {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.map(|line| format!("{indent}{}\n", line[margin..].trim_end())).collect::<String>()
        };
        let question = r#"{"role": "user", "content": "Is it raining in Oslo?"}"#;
        let (fields, messages) = match self.shape {
            Shape::File => return indented(""),
            Shape::Fields => (indented("  "), format!("[{question}]")),
            Shape::Messages => (String::new(), format!("[\n    {question},\n{}  ]", indented("    "))),
        };
        let has = |key| fields.lines().any(|line| line.starts_with(&format!("  \"{key}\"")));
        let defaults = [("model", "\"claude-opus-4-8\""), ("max_tokens", "2048"), ("messages", &messages)];
        let defaults = defaults.into_iter().filter(|(key, _)| !has(*key));
        let mut members: Vec<_> = defaults.map(|(key, value)| format!("  \"{key}\": {value}")).collect();
        if !fields.is_empty() {
            members.insert(members.len() - usize::from(!has("messages")), fields.trim_end().to_owned());
        }
        format!("{{\n{}\n}}\n", members.join(",\n"))
    }
}

fn written_out(example: &str) -> Vec<u8> {
    let list = |length, item: fn(usize) -> String| (1..=length).map(item).collect::<Vec<_>>().join(", ");
    let image =
        |_| r#"{"type": "image", "source": {"type": "url", "url": "https://example.org/a.png"}}"#.to_owned();
    let in_full = |(index, part): (usize, &str)| match part {
        _ if index % 2 == 0 => part.into(),
        "513 levels" => ("[".repeat(513) + &"]".repeat(513)).into(),
        "65 hosts" => list(65, |number| format!("\"host{number}.example.org\"")).into(),
        "25 properties" => list(25, |number| format!("\"p{number}\": {{\"type\": \"string\"}}")).into(),
        "20 images" => list(20, image).into(),
        "601 images" => list(601, image).into(),
        "21 MB" => vec![b'x'; 21 << 20],
        "byte F8" => vec![0xF8],
        _ => format!("…{part}…").into(),
    };
    example.split('…').enumerate().flat_map(in_full).collect()
}
