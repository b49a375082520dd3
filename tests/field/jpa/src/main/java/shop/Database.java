package shop;

import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Persistence;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;

@WebListener
public class Database implements ServletContextListener {
    static EntityManagerFactory of(ServletContext context) {
        return (EntityManagerFactory) context.getAttribute("database");
    }

    @Override
    public void contextInitialized(ServletContextEvent event) {
        EntityManagerFactory factory = Persistence.createEntityManagerFactory("shop");
        factory.runInTransaction(entities -> entities.persist(new Product("teapot")));
        event.getServletContext().setAttribute("database", factory);
    }

    @Override
    public void contextDestroyed(ServletContextEvent event) {
        EntityManagerFactory factory = of(event.getServletContext());
        if (factory != null) {
            factory.close();
        }
    }
}
