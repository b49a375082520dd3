package shop;

import jakarta.persistence.EntityManager;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

@WebServlet("/products")
public class ProductServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/plain");
        try (EntityManager entities = Database.of(getServletContext()).createEntityManager()) {
            for (Product product : entities.createQuery("select p from Product p", Product.class).getResultList()) {
                response.getWriter().println(product.getName());
            }
        }
    }
}
