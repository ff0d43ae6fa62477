//! Asks for chat completions, and checks every byte of their text.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::Result;
use crate::upstream::reply_to;

pub(crate) const KEY: &str = "sk-only-for-this-benchmark";

#[derive(Clone)]
pub(crate) struct Client {
    http: reqwest::Client,
    url: String,
}

/// An answer that has begun.
pub(crate) struct Answer {
    response: reqwest::Response,
    body: Vec<u8>,
    expected: String,
    is_streamed: bool,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(alias = "delta")]
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

impl Client {
    pub(crate) fn new(base: &str) -> Result<Client> {
        let http =
            reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(600)).build()?;
        Ok(Client { http, url: format!("{base}/v1/chat/completions") })
    }

    pub(crate) async fn ask(&self, prompt: &str, is_streamed: bool) -> Result<Answer> {
        let system =
            json!({"role": "system", "content": "You help the customers of a kitchen shop."});
        let messages = json!([system, {"role": "user", "content": prompt}]);
        let body = json!({"model": "m", "messages": messages, "stream": is_streamed}).to_string();
        let request =
            self.http.post(&self.url).bearer_auth(KEY).header("content-type", "application/json");
        let response = request.body(body).send().await?.error_for_status()?;
        Ok(Answer { response, body: Vec::new(), expected: reply_to(prompt), is_streamed })
    }
}

impl Answer {
    pub(crate) async fn read_until(&mut self, start: &str) -> Result<()> {
        while !self.text()?.starts_with(start) {
            self.body.extend(self.response.chunk().await?.ok_or("the stream ended early")?);
        }
        Ok(())
    }

    pub(crate) async fn finish(mut self) -> Result<()> {
        while let Some(bytes) = self.response.chunk().await? {
            self.body.extend_from_slice(&bytes);
        }
        let text = self.text()?;
        if text == self.expected {
            Ok(())
        } else {
            Err(format!("the reply became {text:?}").into())
        }
    }

    fn text(&self) -> Result<String> {
        let (body, mut text) = (String::from_utf8_lossy(&self.body), String::new());
        let events = body.split_inclusive('\n').filter(|line| line.ends_with("}\n"));
        let events = events.filter_map(|line| line.strip_prefix("data: "));
        for json in events.chain((!self.is_streamed).then_some(&*body)) {
            let Completion { choices } = serde_json::from_str(json)?;
            text.extend(choices.into_iter().filter_map(|choice| choice.message.content));
        }
        Ok(text)
    }
}
