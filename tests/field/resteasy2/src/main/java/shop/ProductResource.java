package shop;

import javax.ws.rs.GET;
import javax.ws.rs.Path;

@Path("products")
public class ProductResource {
    @GET
    public String all() {
        return "teapot";
    }
}
