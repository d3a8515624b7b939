//! What a world's actors send beyond the host: to topics, and to endpoints.

use serde::Serialize;

use super::compare::{canonical, list, same};
use super::{Entry, Fetch, World, connection};
use crate::{Json, Request};

impl World {
    /// Expects all that a topic has under one key, in order.
    #[track_caller]
    pub fn published(
        &self,
        topic: &str,
        key: &str,
        want: impl IntoIterator<Item = impl Serialize>,
    ) -> &Self {
        let got: Vec<_> = (self.topic(topic).iter())
            .filter(|entry| entry.key == key)
            .map(|entry| canonical(entry.data.as_str()))
            .collect();
        let want: Vec<_> = (want.into_iter())
            .map(|value| canonical(Json::of(value).as_str()))
            .collect();
        same(
            format_args!("values in topic {topic} with the key {key:?}"),
            &list(&got),
            &list(&want),
        );
        self
    }

    /// All that a topic has, oldest first.
    #[track_caller]
    pub fn topic(&self, topic: &str) -> Vec<Entry> {
        self.must(&connection::Request {
            topic: Some(topic),
            ..connection::Request::new("published")
        })
    }

    /// The fetches that wait for a response, oldest first. A world opens no connection.
    #[track_caller]
    pub fn fetches(&self) -> Vec<Fetch> {
        self.must(&connection::Request::new("fetches"))
    }

    /// Expects such a fetch to be waiting, and returns the oldest, for [`respond`](Self::respond).
    #[track_caller]
    pub fn fetching(&self, endpoint: &str, request: Request) -> Fetch {
        let want = describe(endpoint, &request.line, request.body.as_ref());
        let mut waiting = self.fetches();
        let got: Vec<_> = (waiting.iter())
            .map(|f| {
                describe(
                    &f.endpoint,
                    &format!("{} {}", f.method, f.path),
                    f.body.as_ref(),
                )
            })
            .collect();
        match got.iter().position(|fetch| *fetch == want) {
            Some(index) => waiting.swap_remove(index),
            None => panic!(
                "no such fetch is waiting\n got: {}\nwant: {want}",
                list(&got)
            ),
        }
    }

    /// Answers a fetch with an HTTP status and a JSON body. After 408, 429 or 5xx, it waits
    /// again once the clock has reached its next try.
    #[track_caller]
    pub fn respond(&self, fetch: &Fetch, status: u16, body: impl Serialize) -> &Self {
        self.act(&connection::Request {
            message_id: &fetch.message_id,
            status: Some(status),
            body: Some(Json::of(body)),
            ..connection::Request::new("respond")
        })
    }
}

fn describe(endpoint: &str, line: &str, body: Option<&Json>) -> String {
    match body {
        Some(body) => format!("{endpoint} {line} {}", canonical(body.as_str())),
        None => format!("{endpoint} {line}"),
    }
}
