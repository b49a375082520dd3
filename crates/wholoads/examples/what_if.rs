//! Tries two cures for the sample's /shop, and shows what each moves. From the checkout: `cargo run --example what_if`

use wholoads::{Error, Server, Setup};

fn main() -> Result<(), Error> {
    let today = Server::open(".")?;
    let cures = [Setup::new(".").delegate("/shop", true), Setup::new(".").without("shop/WEB-INF/lib/model-1.4.0.jar")];
    for cure in cures {
        let cured = cure.open()?;
        cured.expect_class("/shop", "shop.**").resolves_all().assert();
        println!("{}", cured.changes_from(&today));
    }
    Ok(())
}
