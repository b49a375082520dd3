package shop;

import accounts.Accounts;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import model.User;

/** Fails as it starts: its User and the one that Accounts takes are different classes. */
public class Main implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
        event.getServletContext().log("The shop opens for " + Accounts.currentName());
        Accounts.signIn(new User("shopkeeper"));
    }
}
