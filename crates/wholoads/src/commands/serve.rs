//! `wholoads serve`

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use deployment::InputError;
use tokio::net::TcpListener;
use tokio::runtime::Handle;

use super::{Run, Status};
use crate::open::{JudgingFlags, PATH_HELP};
use crate::output::Output;
use crate::server::{Session, serve};

const USUAL_PORT: u16 = 7411;

/// Explore a deployment in the browser, try changes, and follow its files as they change
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// Listen on this port; 0 takes any that is free [default: 7411, or any if that is taken]
    #[arg(short, long)]
    port: Option<u16>,
    /// Listen on this address. There is no password: all who reach it can see the page
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Also answer to this host name, beside localhost and IP addresses
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    #[command(flatten)]
    flags: JudgingFlags,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let (listener, mut address) = self.listen().map_err(|error| {
            let wanted = SocketAddr::new(self.bind, self.port.unwrap_or(USUAL_PORT));
            InputError::new(format!("cannot listen on {wanted}: {error}")).with_help("choose another --port or --bind")
        })?;
        let session = Session::start(self.path.clone(), self.flags.all(), out.progress().clone())?;
        if !self.bind.is_loopback() {
            out.aside(format!("all who can reach {address} can see the names of this deployment's files and classes"));
        }
        if self.bind.is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        out.line(format!("Serving at http://{address}/ until Ctrl-C."));
        out.has_reader();
        serve(listener, self.allow_host.clone(), session);
        Ok(Status::Fine)
    }
}

impl Args {
    fn listen(&self) -> io::Result<(TcpListener, SocketAddr)> {
        let bind = |port| Handle::current().block_on(TcpListener::bind((self.bind, port)));
        let listener = match bind(self.port.unwrap_or(USUAL_PORT)) {
            Err(error) if error.kind() == ErrorKind::AddrInUse && self.port.is_none() => bind(0),
            bound => bound,
        }?;
        let address = listener.local_addr()?;
        Ok((listener, address))
    }
}
