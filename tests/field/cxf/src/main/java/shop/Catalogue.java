package shop;

import jakarta.jws.WebService;
import java.util.List;

@WebService
public class Catalogue {
    public List<Product> teapots() {
        return List.of(new Product("blue teapot"));
    }
}
