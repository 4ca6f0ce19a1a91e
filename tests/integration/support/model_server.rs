//! Runs a mock of a model's HTTP server on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

/// A mock model server that records every request. The server answers requests in parallel, and
/// runs until the test binary exits.
pub struct ModelServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// How many requests the server received before this request.
    pub index: usize,
    pub at: Instant,
    pub path: String,
    /// The request's headers, keyed by their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

/// What the mock server does in reply to a request.
#[derive(Clone)]
pub enum Response {
    Http {
        status: u16,
        headers: String,
        body: String,
    },
    /// The server closes the connection halfway through the response's body.
    BreakOff,
    /// The server sends nothing, and waits until the client gives up.
    Hang,
}

impl ModelServer {
    pub fn new(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let respond = Arc::new(respond);
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let log = Arc::clone(&log);
                let respond = Arc::clone(&respond);
                thread::spawn(move || {
                    let mut request = Request::read(&stream)?;
                    let mut log = log.lock().unwrap();
                    request.index = log.len();
                    log.push(request.clone());
                    drop(log);
                    respond(&request).write(&stream).ok()
                });
            }
        });
        Self { url, requests }
    }

    /// Starts a server that gives the responses in order, and then keeps repeating the last.
    pub fn scripted<const N: usize>(responses: [Response; N]) -> Self {
        Self::new(move |request| responses[request.index.min(N - 1)].clone())
    }

    /// Returns the YAML settings of an OpenAI-compatible back end that calls this server. `more`
    /// holds further keys.
    pub fn backend(&self, more: &str) -> String {
        format!("{{api: openai, url: '{}/v1', model: mock, {more}}}", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    pub fn prompt(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    fn read(stream: &TcpStream) -> Option<Self> {
        let mut stream = BufReader::new(stream);
        let mut lines = stream.by_ref().lines().map_while(Result::ok);
        let path = lines.next()?.split(' ').nth(1)?.to_owned();
        let header = |line: String| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        };
        let headers: BTreeMap<_, _> = lines.map_while(header).collect();
        let length = headers.get("content-length").map_or(0, |it| it.parse().unwrap());
        let mut body = vec![0; length];
        stream.read_exact(&mut body).ok()?;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        Some(Self { index: 0, at: Instant::now(), path, headers, body })
    }
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self::Http { status, headers: String::new(), body: body.to_string() }
    }

    /// Builds a complete answer in OpenAI's protocol, which reports a usage of 15 tokens.
    pub fn says(text: &str) -> Self {
        Self::openai(text.into(), "stop")
    }

    pub fn openai(content: Value, finish_reason: &str) -> Self {
        let message = json!({"role": "assistant", "content": content});
        let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15});
        Self::new(200, json!({"object": "chat.completion", "choices": [choice], "usage": usage}))
    }

    pub fn anthropic(content: Value, stop_reason: &str) -> Self {
        let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 7, "output_tokens": 5});
        Self::new(200, json!({"content": content, "stop_reason": stop_reason, "usage": usage}))
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"error": {"message": message}}))
    }

    /// Adds an HTTP header to the response.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }

    fn write(&self, mut stream: &TcpStream) -> std::io::Result<()> {
        match self {
            Self::Http { status, headers, body } => write!(
                stream,
                "HTTP/1.1 {status} Mock\r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            ),
            Self::BreakOff => write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{{"),
            Self::Hang => stream.read(&mut [0]).map(drop),
        }
    }
}
