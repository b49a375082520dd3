//! The routes, statuses and headers of `serve`. `tests/browser` has the page, and more host names and origins.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::{checkout, command};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start() -> Self {
        let mut process = command(&checkout(), "serve --port 0").stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).expect("the first line has the URL").to_owned();
        Self { process, address }
    }

    /// The whole response to a request such as `GET /`.
    fn ask(&self, request: &str, host: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let headers = format!("host: {host}\r\nconnection: close\r\ncontent-length: {}", body.len());
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn each_route_has_its_status_and_every_response_the_security_headers() {
    let server = Server::start();
    let longest = format!("0{}", " ".repeat((16 << 20) - 1));
    let too_long = format!("{longest} ");
    for (request, host, body, status, content_type) in [
        ("GET /", "localhost", "", 200, "text/html; charset=utf-8"),
        ("HEAD /", "localhost", "", 200, "text/html; charset=utf-8"),
        ("POST /view", "localhost", "{}", 200, "application/json"),
        ("POST /explain", "localhost", r#"{"trial": {}, "log": ""}"#, 200, "application/json"),
        ("POST /revision", "localhost", &longest, 200, "application/json"),
        ("POST /revision", "localhost", &too_long, 413, "text/plain; charset=utf-8"),
        ("POST /explain", "localhost", "{}", 400, "text/plain; charset=utf-8"),
        ("GET /view", "localhost", "", 404, "text/plain; charset=utf-8"),
        ("POST /", "localhost", "", 404, "text/plain; charset=utf-8"),
        ("GET /conf/wholoads.toml", "localhost", "", 404, "text/plain; charset=utf-8"),
        ("GET /", "other.test@localhost", "", 403, "text/plain; charset=utf-8"),
        ("GET /view", "other.test", "", 403, "text/plain; charset=utf-8"),
        ("GET /nothing", "other.test", "", 403, "text/plain; charset=utf-8"),
    ] {
        let response = server.ask(request, host, body);
        let (head, _) = response.split_once("\r\n\r\n").unwrap();
        for expected in [
            &format!("HTTP/1.1 {status} "),
            &format!("content-type: {content_type}"),
            "frame-ancestors 'none'",
            "cache-control: no-store",
            "x-content-type-options: nosniff",
            "cross-origin-resource-policy: same-origin",
        ] {
            assert!(head.contains(expected), "{request} to {host} lacks `{expected}`:\n{head}");
        }
    }
}
