//! Lists, reads, writes and deletes traces in an S3-compatible bucket.

use std::time::Duration;

use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Credentials, S3Action, UrlStyle};
use ureq::http::{Response, StatusCode};

use super::MAX_TRACE;
use crate::base::{Context, Error, Result, http, text};
use crate::store::config;

const SIGNED_FOR: Duration = Duration::from_secs(600);
const CALL_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Bucket {
    bucket: rusty_s3::Bucket,
    prefix: String,
    credentials: Credentials,
    http: ureq::Agent,
}

impl Bucket {
    /// Makes a client for the bucket in the settings. Access keys come only from environment
    /// variables, never from a file or a metadata service.
    pub fn new(settings: &config::Bucket) -> Result<Self> {
        let config::Bucket { endpoint, name, region, prefix } = settings.clone();
        let address = format!("{endpoint}/").parse().ok();
        let bucket = address
            .and_then(|address| rusty_s3::Bucket::new(address, UrlStyle::Path, name, region).ok());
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
            let body = self.body(self.http.get(action.sign(SIGNED_FOR).as_str()).call())?;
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
        match self.http.get(url.as_str()).call() {
            Ok(response) if response.status() == StatusCode::NOT_FOUND => Ok(None),
            response => self.body(response).map(Some),
        }
    }

    pub fn put(&self, name: &str, content: &[u8]) -> Result<()> {
        let url = self.bucket.put_object(Some(&self.credentials), &self.key(name)).sign(SIGNED_FOR);
        self.body(self.http.put(url.as_str()).send(content)).map(drop)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let url =
            self.bucket.delete_object(Some(&self.credentials), &self.key(name)).sign(SIGNED_FOR);
        self.body(self.http.delete(url.as_str()).call()).map(drop)
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Returns the body of a successful response, or an error that says what to check.
    fn body(&self, response: Result<Response<ureq::Body>, ureq::Error>) -> Result<Vec<u8>> {
        let address = self.bucket.base_url();
        let read = response.and_then(|mut response| {
            Ok((
                response.status(),
                response.body_mut().with_config().limit(MAX_TRACE).read_to_vec()?,
            ))
        });
        let (status, body) = read
            .could_not(format_args!("reach {address}"))
            .map_err(|error| error.hint("check the network and `traces.store`, then try again"))?;
        if status.is_success() {
            return Ok(body);
        }
        // Only the error code is quoted, because the rest of the response can repeat the signed
        // request.
        let body = String::from_utf8_lossy(&body);
        let code = body
            .split_once("<Code>")
            .and_then(|(_, rest)| rest.split_once('<'))
            .map_or("", |(code, _)| code);
        Err(Error::new(format!("{address} answered {status} {}", text::line(code, 60)))
            .hint("check the bucket's name and region, and that the keys may list, read, write and delete in it"))
    }
}
