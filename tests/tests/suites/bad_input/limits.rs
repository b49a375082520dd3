//! Input past the limits of docs/limits.md, and XML that names other files.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result, ensure};
use wholoads_tests::files;

use super::server::{JAR, Server, WEB_XML, jar};

const MIB: usize = 1 << 20;
const GREETING: &str = "greeting/Greeting.class";

fn deflated_zeros(mebibytes: usize) -> Vec<u8> {
    let mut compressor = libdeflater::Compressor::default();
    let zeros = vec![0; mebibytes * MIB];
    let mut stream = vec![0; compressor.deflate_compress_bound(zeros.len())];
    let size = compressor.deflate_compress(&zeros, &mut stream).expect("the bound is enough");
    stream[..size].to_vec()
}

/// An archive whose entries all hold `stream`, and claim to inflate to `stated` bytes.
fn bomb(names: &[String], stream: &[u8], stated: usize) -> Result<Vec<u8>> {
    let mut bytes = jar(names.iter().map(|name| (name, stream)))?;
    let mut record = u32::from_le_bytes(bytes[bytes.len() - 6..][..4].try_into()?) as usize;
    for name in names {
        bytes[record + 10] = 8;
        bytes[record + 24..][..4].copy_from_slice(&u32::try_from(stated)?.to_le_bytes());
        record += 46 + name.len();
    }
    Ok(bytes)
}

#[test]
fn inflated_size() -> Result<()> {
    let (stream, one) = (deflated_zeros(600), [GREETING.to_owned()]);
    for stated in [600 * MIB, 1000] {
        Server::with(JAR, bomb(&one, &stream, stated)?)?.reports(&[JAR, "greeting.Greeting", "past the limit"])?;
        let war = bomb(&["WEB-INF/lib/big.jar".into()], &stream, stated)?;
        Server::with_war(&war)?.reports(&["extra.war", "big.jar", "past the limit"])?;
    }
    Ok(())
}

#[test]
fn inflated_size_of_many_entries() -> Result<()> {
    let (stream, names) = (deflated_zeros(60), Vec::from_iter((0..100).map(|number| format!("p/C{number}.class"))));
    for stated in [60 * MIB, 1000] {
        Server::with(JAR, bomb(&names, &stream, stated)?)?.reports(&[JAR, "past the limit"])?;
    }
    Ok(())
}

#[test]
fn entry_count() -> Result<()> {
    // A directory that lists one entry over and over.
    let one = jar([("a", b"")])?;
    let start = one.windows(4).position(|window| window == b"PK\x01\x02").context("no directory")?;
    let (record, end) = one[start..].split_at(one.len() - start - 22);
    let directory = record.repeat(1_000_001);
    let mut end = end.to_vec();
    end[12..16].copy_from_slice(&u32::try_from(directory.len())?.to_le_bytes());
    let server = Server::with(JAR, [&one[..start], &directory, &end].concat())?;
    server.reports(&[JAR, "past the limit of 1000000 entries"]).map(drop)
}

/// No container looks into a jar in a jar in a WAR, so nesting costs nothing however deep it goes.
#[test]
fn archive_nesting() -> Result<()> {
    let nest = (0..200).try_fold(Vec::new(), |inner, _| jar([("WEB-INF/lib/inner.jar", inner)]))?;
    let printed = Server::with_war(&nest)?.reports(&[])?;
    ensure!(!printed.contains("inner.jar!/WEB-INF"), "{printed}");
    Ok(())
}

fn class(name: &str, superclass: &str) -> Vec<u8> {
    let constants = |(name, index): (&str, u8)| [&[1, 0, name.len() as u8], name.as_bytes(), &[7, 0, index]].concat();
    let pool = [(name, 1), (superclass, 3)].map(constants).concat();
    [b"\xca\xfe\xba\xbe\0\0\0\x34\0\x05", &pool[..], b"\0\x21\0\x02\0\x04", &[0; 8]].concat()
}

#[test]
fn hierarchy_depth() -> Result<()> {
    const DEPTH: usize = 20_000;
    let name = |level| match level {
        0 => "greeting/Greeting".to_owned(),
        DEPTH => "java/lang/Object".to_owned(),
        _ => format!("deep/C{level}"),
    };
    let classes = (0..DEPTH).map(|level| (format!("{}.class", name(level)), class(&name(level), &name(level + 1))));
    Server::with(JAR, jar(classes)?)?.reports(&[JAR, "StackOverflowError"]).map(drop)
}

fn document(root: &str, entities: &str, body: &str) -> String {
    format!("<!DOCTYPE {root} [{entities}]>\n<{root}>{body}</{root}>")
}

#[test]
fn xml_entities_and_depth() -> Result<()> {
    let level = |number: usize| format!("<!ENTITY e{} '{}'>", number + 1, format!("&e{number};").repeat(10));
    let nested = "<!ENTITY e0 'ha'>".to_owned() + &(0..12).map(level).collect::<String>();
    let wide = format!("<!ENTITY e '{}'>", "a".repeat(MIB));
    let deep = "<a>".repeat(MIB) + &"</a>".repeat(MIB);
    for (entities, body, why) in [
        (&nested[..], "&e12;".to_owned(), "entit"),
        (&wide, "&e;".repeat(10_000), "entities"),
        ("<!ENTITY e '&e;'>", "&e;".to_owned(), "entit"),
        ("", deep, "deeper than 256"),
    ] {
        Server::with(WEB_XML, document("web-app", entities, &body))?.reports(&[WEB_XML, why])?;
        Server::with("conf/server.xml", document("Server", entities, &body))?.refuses(&["conf/server.xml", why])?;
    }
    Ok(())
}

#[test]
fn xml_fetches_nothing() -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    let server = Server::new()?;
    files::write(&server.path("name.txt"), "fetched.Listener")?;
    files::write(&server.path("name.dtd"), "<!ENTITY name 'fetched.Listener'>")?;
    let body = "<listener><listener-class>&name;</listener-class></listener>";
    for place in [format!("file://{}", server.path("").display()), format!("http://{}/", listener.local_addr()?)] {
        for text in [
            document("web-app", &format!("<!ENTITY name SYSTEM '{place}name.txt'>"), body),
            document("web-app", &format!("<!ENTITY % more SYSTEM '{place}name.dtd'> %more;"), body),
            format!("<!DOCTYPE web-app SYSTEM '{place}name.dtd'><web-app>{body}</web-app>"),
        ] {
            files::write(&server.path(WEB_XML), text)?;
            let printed = server.reports(&[WEB_XML])?;
            ensure!(!printed.contains("fetched"), "{printed}");
        }
    }
    let connection = listener.accept();
    ensure!(connection.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock), "{connection:?}");
    Ok(())
}
