//! Pins who loads what in the sample, as a test would. From the checkout: `cargo run --example pin_delegation`

use wholoads::{Error, Server};

fn main() -> Result<(), Error> {
    let server = Server::open(".")?;
    println!("{}", server.class("/blog", "greeting.Greeting")?);

    server.expect_class("/blog", "greeting.*").loader("/blog").jar("greeting-2.*.jar").assert();
    server.expect_class("/admin", "model.User").same_as("/blog").assert();
    server.expect_class("/blog", "shop.Main").visible(false).assert();
    server.expect_class("/shop", "shop.Main").resolves("accounts.Accounts.signIn").throws("LinkageError").assert();

    server.test()?.assert_passed();
    server.changes_since("conf/wholoads.lock")?.assert_empty();
    println!("All expectations hold, and nothing has moved.");
    Ok(())
}
