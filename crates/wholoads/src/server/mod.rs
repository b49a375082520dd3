//! The HTTP side of `serve`. It has the page and four questions to answer, and maps no path to a file.

mod guard;
mod session;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use axum::Router;
use axum::extract::{FromRequest, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{from_fn_with_state, map_response_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use serde::de::DeserializeOwned;
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};

pub(crate) use self::session::Session;
use self::session::{ExplainRequest, Job, Question, UpgradeRequest};
use crate::explorer::Page;
use crate::open::Trial;

const LONGEST_BODY_MIB: usize = 16;
/// How long a page that waits for a change is kept waiting before it has to ask again.
const LONGEST_WAIT: Duration = Duration::from_secs(25);

struct Server {
    page: Page,
    jobs: mpsc::Sender<Job>,
    revision: watch::Receiver<u64>,
}

/// Answers on the runtime's thread, while this one does the work. Returns only if the runtime ends.
pub(crate) fn serve(listener: TcpListener, allowed_hosts: Vec<String>, session: Session) {
    let (jobs, queue) = mpsc::channel();
    let server = Arc::new(Server { page: Page::live(), jobs, revision: session.revisions() });
    let router = Router::new()
        .route("/", get(page))
        .route("/view", post(view))
        .route("/explain", post(explain))
        .route("/upgrade", post(upgrade))
        .route("/revision", post(next_revision))
        .fallback(not_found)
        .method_not_allowed_fallback(not_found)
        // A layer covers only what is added before it, so refusals get the headers too.
        .layer(from_fn_with_state(Arc::from(allowed_hosts), guard::refuse_other_sites))
        .layer(map_response_with_state(server.clone(), add_security_headers))
        .with_state(server);
    tokio::spawn(axum::serve(listener, router).into_future());
    session.work(&queue);
}

async fn page(State(server): State<Arc<Server>>) -> Html<String> {
    Html(server.page.html.clone())
}

async fn view(State(server): State<Arc<Server>>, JsonBody(trial): JsonBody<Trial>) -> Response {
    server.ask(Question::View(trial)).await
}

async fn explain(State(server): State<Arc<Server>>, JsonBody(request): JsonBody<ExplainRequest>) -> Response {
    server.ask(Question::Explain(request)).await
}

async fn upgrade(State(server): State<Arc<Server>>, JsonBody(request): JsonBody<UpgradeRequest>) -> Response {
    server.ask(Question::Upgrade(request)).await
}

/// Waits until the files are no longer those of the `known` revision.
async fn next_revision(State(server): State<Arc<Server>>, JsonBody(known): JsonBody<u64>) -> impl IntoResponse {
    let mut revision = server.revision.clone();
    _ = tokio::time::timeout(LONGEST_WAIT, revision.wait_for(|&now| now != known)).await;
    let now = *revision.borrow();
    ([(header::CONTENT_TYPE, "application/json")], now.to_string())
}

async fn not_found() -> Response {
    refusal(StatusCode::NOT_FOUND, "There is nothing here. The page is at /.")
}

async fn add_security_headers(State(server): State<Arc<Server>>, response: Response) -> impl IntoResponse {
    let headers = [
        ("content-security-policy", format!("{}; frame-ancestors 'none'", server.page.policy)),
        ("cache-control", "no-store".to_owned()),
        ("x-content-type-options", "nosniff".to_owned()),
        ("cross-origin-resource-policy", "same-origin".to_owned()),
    ];
    (headers, response)
}

impl Server {
    /// Hands the question to the [`Session`], and waits for its answer.
    async fn ask(&self, question: Question) -> Response {
        let (reply, answer) = oneshot::channel();
        // If the session has ended, the job is dropped, and with it `reply`.
        _ = self.jobs.send(Job { question, reply });
        let Ok(json) = answer.await else {
            return refusal(StatusCode::SERVICE_UNAVAILABLE, "The server is stopping.");
        };
        ([(header::CONTENT_TYPE, "application/json"), (header::CONTENT_ENCODING, "gzip")], json).into_response()
    }
}

/// Unlike axum's `Json`, it takes any content type, and answers all that it cannot read with 400.
struct JsonBody<T>(T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Response;

    async fn from_request(request: Request, _state: &S) -> Result<Self, Response> {
        let Ok(body) = axum::body::to_bytes(request.into_body(), LONGEST_BODY_MIB << 20).await else {
            let why = format!("That is over {LONGEST_BODY_MIB} MiB. `wholoads explain --log FILE` reads longer logs.");
            return Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, &why));
        };
        serde_json::from_slice(&body).map(Self).map_err(|error| refusal(StatusCode::BAD_REQUEST, &error.to_string()))
    }
}

fn refusal(status: StatusCode, why: &str) -> Response {
    (status, format!("{why}\n")).into_response()
}
