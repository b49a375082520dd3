package shop.service;

import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import shop.Product;
import shop.data.ProductMapper;

@Service
public class Catalogue {
    private final ProductMapper products;

    public Catalogue(ProductMapper products) {
        this.products = products;
    }

    @Transactional(readOnly = true)
    public List<Product> all() {
        return products.all();
    }
}
