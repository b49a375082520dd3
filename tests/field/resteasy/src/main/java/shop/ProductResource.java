package shop;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;

@Path("products")
public class ProductResource {
    @GET
    @Produces(MediaType.APPLICATION_JSON)
    public List<Product> all() {
        return List.of(new Product("teapot"));
    }
}
