package shop;

import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Catalogue {
    private final ProductRepository products;

    public Catalogue(ProductRepository products) {
        this.products = products;
    }

    @Transactional
    public List<Product> including(String name) {
        if (!products.existsByName(name)) {
            products.save(new Product(name));
        }
        return products.alphabetical();
    }
}
