//! The HTTP side of `serve`. It has the page and three questions to answer, and maps no path to a file.

mod guard;
mod session;

use std::convert::Infallible;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde::de::DeserializeOwned;
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};

pub(crate) use self::session::Session;
use self::session::{Job, Question};
use crate::explorer::Page;

const LONGEST_BODY_MIB: usize = 16;
/// How long a page that waits for a change is kept waiting before it has to ask again.
const LONGEST_WAIT: Duration = Duration::from_secs(25);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(200);

type Response = hyper::Response<Full<Bytes>>;

struct Server {
    page: Page,
    allowed_hosts: Vec<String>,
    jobs: mpsc::Sender<Job>,
    revision: watch::Receiver<u64>,
}

/// Answers on the runtime's thread, while this one does the work. Returns only if the runtime ends.
pub(crate) fn serve(listener: TcpListener, allowed_hosts: Vec<String>, session: Session) {
    let (jobs, queue) = mpsc::channel();
    let server = Server { page: Page::live(), allowed_hosts, jobs, revision: session.revisions() };
    tokio::spawn(accept(listener, Arc::new(server)));
    session.work(&queue);
}

async fn accept(listener: TcpListener, server: Arc<Server>) {
    loop {
        let Ok((stream, _)) = listener.accept().await.inspect_err(|error| tracing::warn!("accepting: {error}")) else {
            tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            continue;
        };
        let server = server.clone();
        tokio::spawn(async move {
            let service = service_fn(|request| async { Ok::<_, Infallible>(server.respond(request).await) });
            let served = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service);
            _ = served.await.inspect_err(|error| tracing::debug!("a connection ended: {error}"));
        });
    }
}

/// A request that is not answered, and why.
struct Refusal(StatusCode, String);

impl Server {
    async fn respond(&self, request: Request<Incoming>) -> Response {
        let mut response = self.route(request).await.unwrap_or_else(|Refusal(status, why)| {
            let mut response = typed("text/plain; charset=utf-8", why + "\n");
            *response.status_mut() = status;
            response
        });
        let policy = format!("{}; frame-ancestors 'none'", self.page.policy);
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_SECURITY_POLICY, policy.try_into().expect("the policy is ASCII"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
        response
    }

    async fn route(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        if let Some(why) = guard::refusal(&request, &self.allowed_hosts) {
            return Err(Refusal(StatusCode::FORBIDDEN, why.to_owned()));
        }
        match (request.method(), request.uri().path()) {
            (&Method::GET | &Method::HEAD, "/") => Ok(typed("text/html; charset=utf-8", self.page.html.clone())),
            (&Method::POST, "/view") => self.ask(Question::View(json_body(request).await?)).await,
            (&Method::POST, "/explain") => self.ask(Question::Explain(json_body(request).await?)).await,
            (&Method::POST, "/revision") => Ok(self.revision_after(json_body(request).await?).await),
            _ => Err(Refusal(StatusCode::NOT_FOUND, "There is nothing here. The page is at /.".to_owned())),
        }
    }

    async fn ask(&self, question: Question) -> Result<Response, Refusal> {
        let (reply, answer) = oneshot::channel();
        _ = self.jobs.send(Job { question, reply });
        let stopping = |_| Refusal(StatusCode::SERVICE_UNAVAILABLE, "The server is stopping.".to_owned());
        let mut response = typed("application/json", answer.await.map_err(stopping)?);
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        Ok(response)
    }

    /// Waits until the files are no longer those of the `known` revision.
    async fn revision_after(&self, known: u64) -> Response {
        let mut revision = self.revision.clone();
        _ = tokio::time::timeout(LONGEST_WAIT, revision.wait_for(|&now| now != known)).await;
        typed("application/json", self.revision.borrow().to_string())
    }
}

async fn json_body<T: DeserializeOwned>(request: Request<Incoming>) -> Result<T, Refusal> {
    let too_long = |_| {
        let why = format!("That is over {LONGEST_BODY_MIB} MiB. `wholoads explain --log FILE` reads longer logs.");
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, why)
    };
    let body = Limited::new(request.into_body(), LONGEST_BODY_MIB << 20).collect().await.map_err(too_long)?;
    serde_json::from_slice(&body.to_bytes()).map_err(|error| Refusal(StatusCode::BAD_REQUEST, error.to_string()))
}

fn typed(content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
