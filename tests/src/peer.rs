//! A long-lived JVM that answers requests. tests/java/probe/Peer.java is the other end.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;

/// Tells an answer from what the JVM itself prints.
const MARK: &str = "\u{1}answer ";

pub(crate) struct Peer {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    /// Standard output other than answers, such as that of `-verbose:class`.
    pub(crate) printed: String,
}

impl Peer {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| format!("cannot start {command:?}"))?;
        let requests = child.stdin.take().expect("standard input is piped");
        let answers = BufReader::new(child.stdout.take().expect("standard output is piped"));
        Ok(Self { child, requests, answers, printed: String::new() })
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, words: &[impl AsRef<str>]) -> Result<T> {
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        self.requests.write_all(format!("{}\n", words.join("\t")).as_bytes()).context("the JVM has ended")?;
        loop {
            let mut line = String::new();
            if self.answers.read_line(&mut line)? == 0 {
                bail!("the JVM ended during `{}`\n{}", words[0], self.printed);
            }
            match line.split_once(MARK) {
                Some((_, json)) => return serde_json::from_str::<Result<T, String>>(json)?.map_err(|why| anyhow!(why)),
                None => self.printed.push_str(&line),
            }
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // An error means that it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
