package shop;

import java.io.IOException;
import javax.servlet.ServletException;
import javax.servlet.annotation.WebServlet;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import javax.xml.bind.JAXBContext;
import javax.xml.bind.JAXBException;
import javax.xml.bind.annotation.XmlRootElement;

@WebServlet(urlPatterns = "/products", loadOnStartup = 1)
public class Products extends HttpServlet {
    private static final long serialVersionUID = 1L;

    private transient JAXBContext context;

    @Override
    public void init() throws ServletException {
        try {
            context = JAXBContext.newInstance(Product.class);
        } catch (JAXBException failure) {
            throw new ServletException(failure);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            context.createMarshaller().marshal(new Product(), response.getWriter());
        } catch (JAXBException failure) {
            throw new IOException(failure);
        }
    }

    @XmlRootElement
    public static class Product {
        public String name = "teapot";
    }
}
