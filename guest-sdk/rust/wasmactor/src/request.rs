use std::fmt::Write;

use serde::Serialize;

use crate::Json;

/// What [`Decision::fetch`](crate::Decision::fetch) sends to an endpoint.
///
/// Its path is added to the endpoint's URL, and is empty or starts with `/` or `?`. Pass users' text
/// through [`url_escape`]. A path that could leave the endpoint, as with `..`, fails the turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    /// The method, a space and the path.
    pub(crate) line: String,
    pub(crate) body: Option<Json>,
}

impl Request {
    /// A request with no body, whose method is such as `"DELETE"`.
    pub fn new(method: &str, path: impl AsRef<str>) -> Self {
        Self {
            line: [method, " ", path.as_ref()].concat(),
            body: None,
        }
    }

    /// A GET request.
    pub fn get(path: impl AsRef<str>) -> Self {
        Self::new("GET", path)
    }

    /// A POST request, with a [`body`](Self::body).
    #[track_caller]
    pub fn post(path: impl AsRef<str>, body: impl Serialize) -> Self {
        Self::new("POST", path).body(body)
    }

    /// Sets the body, which is sent as JSON. It panics where [`Json::of`] does.
    #[must_use]
    #[track_caller]
    pub fn body(mut self, body: impl Serialize) -> Self {
        self.body = Some(Json::of(body));
        self
    }
}

/// Percent-encodes text, so that it stays one segment of a path or one value of a query.
///
/// ```
/// assert_eq!(wasmactor::url_escape("a/é?b=1 ~"), "a%2F%C3%A9%3Fb%3D1%20~");
/// ```
pub fn url_escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
}
