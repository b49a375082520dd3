//! Asks `serve` what the explorer's page asks it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::base::{Base, Edit};

pub(crate) struct Explorer {
    server: Child,
    address: String,
    _base: Base,
}

impl Explorer {
    pub(crate) fn serve(base: Base) -> Result<Self> {
        let server = base.command("serve")?.arg("--port=0").stdout(Stdio::piped()).spawn()?;
        let mut explorer = Self { server, address: String::new(), _base: base };
        let mut line = String::new();
        BufReader::new(explorer.server.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        line.split('/').nth(2).with_context(|| format!("no address in `{line}`"))?.clone_into(&mut explorer.address);
        Ok(explorer)
    }

    /// The report that the page shows after these steps.
    pub(crate) fn report(&self, steps: &[Vec<Edit>]) -> Result<Value> {
        let (address, question) = (&self.address, json!({ "steps": steps }).to_string());
        let mut stream = TcpStream::connect(address)?;
        let headers = format!("Host: {address}\r\nConnection: close\r\nContent-Length: {}", question.len());
        write!(stream, "POST /view HTTP/1.1\r\n{headers}\r\n\r\n{question}")?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        let body = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").context("no body")? + 4;
        let mut view: Value = serde_json::from_slice(&gunzip(&answer[body..])?)?;
        ensure!(view["error"].is_null(), "{}", view["error"]);
        ensure!(
            view["steps"].as_array().into_iter().flatten().all(|it| it["state"] != "impossible"),
            "{}",
            view["steps"]
        );
        Ok(view["contents"]["check"].take())
    }
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>> {
    let size = u32::from_le_bytes(*packed.last_chunk().context("no gzip")?);
    let mut bytes = vec![0; size as usize];
    libdeflater::Decompressor::new().gzip_decompress(packed, &mut bytes)?;
    Ok(bytes)
}

impl Drop for Explorer {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
