package admin;

import accounts.Accounts;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import model.User;

/** Does what the shop does, and works, because delegation gives it Common's User. */
public class Main implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
        event.getServletContext().log("Taking over from " + Accounts.currentName());
        Accounts.signIn(new User("administrator"));
    }
}
