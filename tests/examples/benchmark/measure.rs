//! Timing a command, and the table of results.

use std::fs::{self, File};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use wholoads_tests::{cache, files};

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// Unknown for a server that is timed from outside.
    pub(crate) usage: Option<Usage>,
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    cpu_seconds: f64,
    mib: f64,
}

impl Cost {
    /// The fastest of some runs.
    pub(crate) fn best_of(runs: u8, mut run: impl FnMut() -> Result<Self>) -> Result<Self> {
        let costs = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
        costs.into_iter().min_by(|first, second| first.seconds.total_cmp(&second.seconds)).context("nothing has run")
    }

    /// What a running process has used since `start`, when it had used `before`.
    pub(crate) fn of_process(id: u32, start: Instant, before: Option<Self>) -> Result<Self> {
        const TICKS_IN_A_SECOND: f64 = 100.0;
        let [stat, status] = ["stat", "status"].map(|file| fs::read_to_string(format!("/proc/{id}/{file}")));
        let (stat, status) = (stat?, status?);
        // utime and stime are the twelfth and thirteenth field after the name.
        let ticks = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(2);
        let ticks = ticks.map(str::parse::<f64>).sum::<Result<f64, _>>()?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("there is no peak")?;
        let mib = peak.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0;
        let earlier = before.and_then(|cost| cost.usage).map_or(0.0, |usage| usage.cpu_seconds);
        let usage = Usage { cpu_seconds: ticks / TICKS_IN_A_SECOND - earlier, mib };
        Ok(Self { seconds: start.elapsed().as_secs_f64(), usage: Some(usage) })
    }

    pub(crate) fn divided_by(self, count: usize) -> Self {
        let usage = self.usage.map(|usage| Usage { cpu_seconds: usage.cpu_seconds / count as f64, ..usage });
        Self { seconds: self.seconds / count as f64, usage }
    }

    /// Runs the command under GNU time. It must end with one of `statuses`, and print something.
    pub(crate) fn of(command: &Command, statuses: &[i32]) -> Result<Self> {
        let scratch = cache::scratch()?;
        let (usage, printed) = (scratch.path().join("usage"), scratch.path().join("printed"));
        let mut timed = Command::new(files::installed("/usr/bin/time")?);
        timed.args(["--quiet", "--format", "%U %S %M", "--output"]).arg(&usage);
        timed.arg(command.get_program()).args(command.get_args()).stdout(File::create(&printed)?);
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => timed.env(name, value),
                None => timed.env_remove(name),
            };
        }
        let start = Instant::now();
        let output = timed.output()?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(
            output.status.code().is_some_and(|code| statuses.contains(&code)) && printed.metadata()?.len() > 0,
            "{:?} gave no result ({}):\n{}",
            command.get_program(),
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        let figures = fs::read_to_string(usage)?.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [user, system, kib] = figures[..] else { bail!("/usr/bin/time is not GNU time") };
        Ok(Self { seconds, usage: Some(Usage { cpu_seconds: user + system, mib: kib / 1024.0 }) })
    }
}

/// The costs so far, by the key of each run.
pub(crate) struct Table(Vec<(&'static str, Cost)>);

impl Table {
    pub(crate) fn start() -> Self {
        println!("| run | wall time | CPU time | peak memory |\n| --- | ---: | ---: | ---: |");
        Self(Vec::new())
    }

    pub(crate) fn add(&mut self, key: &'static str, label: &str, cost: Cost) {
        let usage = cost.usage.map(|usage| format!("{:.2} s | {:.0} MiB", usage.cpu_seconds, usage.mib));
        println!("| {label} | {:.3} s | {} |", cost.seconds, usage.as_deref().unwrap_or("|"));
        self.0.push((key, cost));
    }

    /// Prints each of `ratios`, which are a label and two keys, if both have run.
    pub(crate) fn compare(&self, ratios: &[(&str, &str, &str)]) {
        let cost = |wanted| self.0.iter().find(|&&(key, _)| key == wanted).map(|&(_, cost)| cost);
        let row = |&(label, above, below)| {
            let (above, below) = (cost(above)?, cost(below)?);
            let usage = above.usage.zip(below.usage).map_or("|".to_owned(), |(above, below)| {
                format!("{:.2} | {:.2}", above.cpu_seconds / below.cpu_seconds, above.mib / below.mib)
            });
            Some(format!("| {label} | {:.2} | {usage} |\n", above.seconds / below.seconds))
        };
        let rows: String = ratios.iter().filter_map(row).collect();
        if !rows.is_empty() {
            print!("\n| ratio | wall time | CPU time | peak memory |\n| --- | ---: | ---: | ---: |\n{rows}");
        }
    }
}
