//! Files that are broken, unreadable or changing, and output that nobody reads.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::server::{JAR, MAIN_CLASS, Server, WEB_XML, jar, says};

fn original(path: &str) -> Result<Vec<u8>> {
    Ok(fs::read(wholoads_tests::repository().join(path))?)
}

fn broken_archives() -> Result<[(Vec<u8>, &'static str); 3]> {
    let whole = original(JAR)?;
    Ok([
        (Vec::new(), "empty"),
        (whole[..whole.len() / 2].to_vec(), "END header not found"),
        (b"<html>404 Not Found</html>".to_vec(), "END header not found"),
    ])
}

#[test]
fn a_broken_jar_is_named() -> Result<()> {
    for (bytes, why) in broken_archives()? {
        Server::with(JAR, &bytes)?.reports(&[JAR, why])?;
        Server::with("conf/lib/broken.jar", &bytes)?.reports(&["conf/lib/broken.jar", why])?;
    }
    Ok(())
}

#[test]
fn a_broken_war_is_named() -> Result<()> {
    for (bytes, why) in broken_archives()? {
        Server::with_war(&bytes)?.reports(&["webapps/extra.war", why])?;
        let war = jar([("WEB-INF/lib/inner.jar", &bytes)])?;
        Server::with_war(&war)?.reports(&["extra.war", "WEB-INF/lib/inner.jar", why])?;
    }
    Ok(())
}

#[test]
fn a_corrupt_class_is_named() -> Result<()> {
    let whole = original(MAIN_CLASS)?;
    for (bytes, why) in [(&whole[..100], "Truncated"), (&[][..], "Truncated"), (&whole[1..], "magic value")] {
        Server::with(MAIN_CLASS, bytes)?.reports(&["webapps/blog/WEB-INF/classes", "blog.Main", why])?;
        Server::with(JAR, jar([("greeting/Greeting.class", bytes)])?)?.reports(&[JAR, "greeting.Greeting", why])?;
    }
    Ok(())
}

#[test]
fn a_link_loop_is_named() -> Result<()> {
    for (link, target) in [("webapps/blog/WEB-INF/lib/loop.jar", "loop.jar"), ("conf/lib/loop.jar", "loop.jar")] {
        let server = Server::new()?;
        symlink(target, server.path(link))?;
        server.reports(&[link])?;
    }
    let server = Server::new()?;
    let link = "webapps/blog/WEB-INF/classes/blog/up";
    symlink("..", server.path(link))?;
    server.reports(&[link]).map(drop)
}

#[test]
fn an_unreadable_file_is_named() -> Result<()> {
    let mut failures = Vec::new();
    for path in [JAR, WEB_XML, MAIN_CLASS, "webapps/blog/WEB-INF/lib", "webapps/blog/WEB-INF/classes/blog"] {
        let mut server = Server::new()?;
        fs::set_permissions(server.path(path), Permissions::from_mode(0o000))?;
        if fs::File::open(server.path(path)).is_ok() {
            // Root obeys permissions once it has given up the two capabilities that override them.
            let dropped =
                ["--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-dac_override,-dac_read_search"];
            server.launchers.extend(["setpriv"].into_iter().chain(dropped));
        }
        let named = if path == MAIN_CLASS { "blog.Main in WEB-INF/classes" } else { path };
        failures.extend(server.reports(&[named, "Permission denied"]).err());
        fs::set_permissions(server.path(path), Permissions::from_mode(0o700))?;
    }
    ensure!(failures.is_empty(), "{failures:#?}");
    Ok(())
}

/// `explain` opens the deployment and then reads its log, so a log on a pipe holds it between the two.
#[test]
fn a_jar_that_changes_during_the_run_counts_as_it_was_read() -> Result<()> {
    let server = Server::new()?;
    let mut command = server.command("explain --log -")?;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut log = child.stdin.take().context("no pipe")?;
    // More than a pipe holds: once it is written, the product is reading.
    log.write_all(format!("{:999}\n", "INFO").repeat(2000).as_bytes())?;
    fs::write(server.path(JAR), b"another file")?;
    log.write_all(
        b"java.lang.NoClassDefFoundError: greeting/Greeting\n\tat blog.Main.contextInitialized(Main.java:11)\n",
    )?;
    drop(log);
    says(&child.wait_with_output()?, 1, &[JAR, "greeting.Greeting now loads"]).map(drop)
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() -> Result<()> {
    let server = Server::new()?;
    for (line, status) in [("check", 1), ("check --format json", 1), ("tree", 0), ("which . model.User", 0)] {
        let (reader, writer) = std::io::pipe()?;
        drop(reader);
        let printed = says(&server.command(line)?.stdout(writer.try_clone()?).output()?, status, &[])?;
        ensure!(printed.is_empty(), "{line}: {printed}");
        says(&server.command(line)?.stdout(writer.try_clone()?).stderr(writer).output()?, status, &[])?;
    }
    Ok(())
}
