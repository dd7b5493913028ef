//! The form in which JSON is described: what may stand at a place, and the fields of an object.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Scalars: u8 {
        const NULL = 1;
        const BOOLEAN = 1 << 1;
        const NUMBER = 1 << 2;
        /// Any string, beyond the type's `words`.
        const STRING = 1 << 3;
        /// Any value at all.
        const ANY = 1 << 4;
    }
}

/// A union of all that it lists.
#[derive(Debug)]
pub struct Type {
    pub scalars: Scalars,
    pub words: &'static [&'static str],
    /// A list of these.
    pub items: Option<&'static Type>,
    /// An object with any keys, and these as values.
    pub values: Option<&'static Type>,
    /// The most usual comes first. Several are told apart by their tags.
    pub objects: &'static [&'static Object],
}

#[derive(Debug)]
pub struct Object {
    /// The values of its first field, if that says what kind of object it is.
    pub tags: &'static [&'static str],
    /// Whether it takes other keys too.
    pub is_open: bool,
    pub doc: &'static str,
    pub fields: &'static [Field],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub value: &'static Type,
    pub is_required: bool,
    pub doc: &'static str,
}

pub const NOTHING: Type =
    Type { scalars: Scalars::empty(), words: &[], items: None, values: None, objects: &[] };
pub const ANY: Type = Type { scalars: Scalars::ANY, ..NOTHING };
pub const BOOLEAN: Type = Type { scalars: Scalars::BOOLEAN, ..NOTHING };
pub const NUMBER: Type = Type { scalars: Scalars::NUMBER, ..NOTHING };
pub const STRING: Type = Type { scalars: Scalars::STRING, ..NOTHING };

pub const fn optional(name: &'static str, value: &'static Type, doc: &'static str) -> Field {
    Field { name, value, is_required: false, doc }
}

pub const fn required(name: &'static str, value: &'static Type, doc: &'static str) -> Field {
    Field { name, value, is_required: true, doc }
}

impl Type {
    pub fn includes(&self, object: &Object) -> bool {
        self.objects.contains(&object)
    }

    pub fn tag_key(&self) -> Option<&'static str> {
        self.objects.first()?.tag_field().map(|field| field.name)
    }

    pub fn tags(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.objects.iter().flat_map(|object| object.tags).copied()
    }

    pub fn tagged(&self, tag: &str) -> Option<&'static Object> {
        self.objects.iter().copied().find(|object| object.tags.contains(&tag))
    }

    pub fn takes_string(&self) -> bool {
        self.scalars.contains(Scalars::STRING) || !self.words.is_empty()
    }

    pub fn takes_object(&self) -> bool {
        !self.objects.is_empty() || self.values.is_some()
    }

    /// "a string or a list". It leaves out null, which says only that there is no value.
    pub fn noun(&self) -> String {
        let kinds = [
            (self.scalars.contains(Scalars::ANY), "any value"),
            (self.scalars.contains(Scalars::BOOLEAN), "a boolean"),
            (self.scalars.contains(Scalars::NUMBER), "a number"),
            (self.takes_string(), "a string"),
            (self.items.is_some(), "a list"),
            (self.takes_object(), "an object"),
        ];
        kinds.iter().filter(|(is_taken, _)| *is_taken).map(|(_, noun)| *noun).collect::<Vec<_>>().join(" or ")
    }
}

impl Object {
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.field(name).is_some()
    }

    pub fn tag_field(&self) -> Option<&'static Field> {
        self.fields.first().filter(|_| !self.tags.is_empty())
    }
}

/// Each is a static, and so is known by its address.
impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Field {
    /// Whether the API may take the absence of a nullable field for null is not known.
    pub fn is_needed(&self) -> bool {
        self.is_required && !self.value.scalars.contains(Scalars::NULL)
    }
}
