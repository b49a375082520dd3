package shop;

import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class ProductController {
    private static final Logger LOG = LoggerFactory.getLogger(ProductController.class);

    @Value("${shop.featured:teapot}")
    private String featured;

    @GetMapping("/products")
    public List<Product> products() {
        LOG.info("Featuring {}", featured);
        return Collections.singletonList(new Product(featured));
    }
}
