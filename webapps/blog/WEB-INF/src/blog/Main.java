package blog;

import greeting.Greeting;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** Calls a method that only its own version of Greeting has. */
public class Main implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
        event.getServletContext().log(Greeting.of("Welcome", "reader"));
    }
}
