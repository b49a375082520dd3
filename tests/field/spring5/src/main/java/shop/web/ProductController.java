package shop.web;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import shop.Product;
import shop.service.Catalogue;

@RestController
public class ProductController {
    private final Catalogue catalogue;

    public ProductController(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    @GetMapping("/products")
    public List<Product> products() {
        return catalogue.all();
    }
}
