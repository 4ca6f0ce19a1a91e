//! Lists, reads, writes and deletes traces in an S3-compatible bucket.

use std::time::Duration;

use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Credentials, S3Action, UrlStyle};
use ureq::Body;
use ureq::http::{Response, StatusCode};

use super::MAX_TRACE;
use crate::base::{Context, Error, Result, http, text};
use crate::store::config::{self, Addressing};

const SIGNED_FOR: Duration = Duration::from_secs(600);
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
/// How many times a request is sent again after a temporary fault. Every request is idempotent.
const RETRIES: u8 = 3;
/// The longest pause before a retry, whatever the server asks for.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
/// The error codes with which S3-compatible servers refuse an address that has the bucket's name in
/// its path.
const NEEDS_VIRTUAL_HOST: [&str; 2] = ["SecondLevelDomainForbidden", "PathStyleDomainForbidden"];

pub struct Bucket {
    bucket: rusty_s3::Bucket,
    prefix: String,
    credentials: Credentials,
    http: ureq::Agent,
}

/// A server's whole response to one request.
struct Answer {
    status: StatusCode,
    requested_pause: Option<Duration>,
    body: Vec<u8>,
}

impl Bucket {
    /// Makes a client for the bucket in the settings. Access keys come only from environment
    /// variables, never from a file or a metadata service.
    pub fn new(settings: &config::Bucket) -> Result<Self> {
        let config::Bucket { endpoint, name, region, prefix, addressing } = settings.clone();
        let style = match addressing {
            Addressing::Path => UrlStyle::Path,
            Addressing::Virtual => UrlStyle::VirtualHost,
        };
        let address = format!("{endpoint}/").parse().ok();
        let bucket =
            address.and_then(|address| rusty_s3::Bucket::new(address, style, name, region).ok());
        let bucket = bucket.ok_or_else(|| {
            let error = Error::new(format!(
                "the endpoint {} is not a web address",
                text::code(&endpoint, 200)
            ));
            error.in_file(config::PATH).hint("write one such as https://s3.eu-west-1.amazonaws.com")
        })?;
        let credentials = Credentials::from_env().ok_or_else(|| {
            Error::new("there are no keys for the trace bucket")
                .hint("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
        })?;
        Ok(Self { bucket, prefix, credentials, http: http::client(CALL_TIMEOUT).build().into() })
    }

    pub fn list(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut action = self.bucket.list_objects_v2(Some(&self.credentials));
        action.with_prefix(self.prefix.as_str());
        loop {
            let url = action.sign(SIGNED_FOR);
            let body = self.body(self.send(|| self.http.get(url.as_str()).call())?)?;
            let page = ListObjectsV2::parse_response(&String::from_utf8_lossy(&body))
                .could_not("read the bucket's list")?;
            names.extend(
                page.contents
                    .iter()
                    .filter_map(|object| object.key.rsplit('/').next().map(str::to_owned)),
            );
            match page.next_continuation_token.filter(|token| !token.is_empty()) {
                Some(token) => action.with_continuation_token(token),
                None => return Ok(names),
            }
        }
    }

    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let url = self.bucket.get_object(Some(&self.credentials), &self.key(name)).sign(SIGNED_FOR);
        match self.send(|| self.http.get(url.as_str()).call())? {
            Answer { status: StatusCode::NOT_FOUND, .. } => Ok(None),
            answer => self.body(answer).map(Some),
        }
    }

    pub fn put(&self, name: &str, content: &[u8]) -> Result<()> {
        let url = self.bucket.put_object(Some(&self.credentials), &self.key(name)).sign(SIGNED_FOR);
        self.body(self.send(|| self.http.put(url.as_str()).send(content))?).map(drop)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let url =
            self.bucket.delete_object(Some(&self.credentials), &self.key(name)).sign(SIGNED_FOR);
        self.body(self.send(|| self.http.delete(url.as_str()).call())?).map(drop)
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Sends a request, and sends it again with growing pauses while the fault is temporary.
    fn send(&self, request: impl Fn() -> Result<Response<Body>, ureq::Error>) -> Result<Answer> {
        let mut answer = request().and_then(Answer::read);
        for retried in 0..RETRIES {
            let requested_pause = match &answer {
                Ok(answer) if answer.is_temporary_fault() => answer.requested_pause,
                Err(ureq::Error::Io(_)) => None,
                _ => break,
            };
            let pause = requested_pause.unwrap_or_else(|| http::backoff(retried));
            std::thread::sleep(pause.min(LONGEST_PAUSE));
            answer = request().and_then(Answer::read);
        }
        answer
            .could_not(format_args!("reach {}", self.bucket.base_url()))
            .map_err(|error| error.hint("check the network and `traces.store`, then try again"))
    }

    /// Returns the body of a successful response, or an error that says what to check.
    fn body(&self, answer: Answer) -> Result<Vec<u8>> {
        if answer.status.is_success() {
            return Ok(answer.body);
        }
        // Only the error code is quoted, because the rest of the response can repeat the signed
        // request.
        let code = answer.error_code();
        let hint = if answer.is_temporary_fault() {
            "the store is busy or down, so try again later"
        } else if NEEDS_VIRTUAL_HOST.contains(&code.as_str()) {
            "set `addressing: virtual` in `traces.store`"
        } else {
            "check the bucket's name and region, and that the keys may list, read, write and delete in it"
        };
        let address = self.bucket.base_url();
        Err(Error::new(format!("{address} answered {} {code}", answer.status)).hint(hint))
    }
}

impl Answer {
    fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        Ok(Self {
            status: response.status(),
            requested_pause: http::requested_pause(response.headers()),
            body: response.body_mut().with_config().limit(MAX_TRACE).read_to_vec()?,
        })
    }

    /// Tells whether S3 expects the request again. It reports a stalled upload with status 400.
    fn is_temporary_fault(&self) -> bool {
        match self.status.as_u16() {
            400 => self.error_code() == "RequestTimeout",
            status => matches!(status, 408 | 429 | 500 | 502..=504),
        }
    }

    /// Returns the code in an error response, such as `SlowDown`. It is empty if there is none.
    fn error_code(&self) -> String {
        let body = String::from_utf8_lossy(&self.body);
        let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<'));
        text::line(code.map_or("", |(code, _)| code), 60)
    }
}
