use std::fmt::{self, Display};

/// Why a value could not be read or written. It names the field.
#[derive(Debug)]
pub struct Error(Box<Cause>);

#[derive(Debug)]
struct Cause {
    text: String,
    /// Innermost first.
    path: Vec<String>,
    missing: Option<Missing>,
}

/// A field that a struct needed, and an object lacked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Missing {
    pub field: &'static str,
    pub from: Option<Object>,
}

/// Tells apart objects that may lack different fields.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Object {
    /// The names and aliases that its struct knows.
    pub fields: &'static [&'static str],
    /// A hash of those that it has.
    pub present: u64,
}

impl Error {
    #[cold]
    pub(crate) fn new(text: impl Display) -> Self {
        Self(Box::new(Cause {
            text: text.to_string(),
            path: Vec::new(),
            missing: None,
        }))
    }

    #[doc(hidden)]
    pub fn malformed() -> Self {
        Self::new("the bytes are cut short, or were written for another type")
    }

    #[cold]
    pub(crate) fn within(mut self, step: &dyn Display) -> Self {
        self.0.path.push(step.to_string());
        self
    }

    #[cold]
    pub(crate) fn in_object(mut self, object: Option<Object>) -> Self {
        if let Some(missing) = &mut self.0.missing {
            missing.from = missing.from.or(object);
        }
        self
    }

    pub(crate) fn missing(&self) -> Option<Missing> {
        self.0.missing
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.0.path.iter().enumerate().rev() {
            write!(f, "{step}{}", if depth == 0 { ": " } else { "." })?;
        }
        f.write_str(&self.0.text)
    }
}

impl std::error::Error for Error {}

impl serde::de::Error for Error {
    fn custom<T: Display>(text: T) -> Self {
        Self::new(text)
    }

    fn missing_field(field: &'static str) -> Self {
        let mut error = Self::new(format_args!("missing field `{field}`"));
        error.0.missing = Some(Missing { field, from: None });
        error
    }
}
