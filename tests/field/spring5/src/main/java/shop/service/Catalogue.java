package shop.service;

import java.util.Collections;
import java.util.List;
import org.springframework.stereotype.Service;
import shop.Product;

@Service
public class Catalogue {
    public List<Product> all() {
        return Collections.singletonList(new Product("teapot"));
    }
}
