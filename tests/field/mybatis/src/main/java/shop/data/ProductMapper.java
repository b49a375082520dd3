package shop.data;

import java.util.List;
import shop.Product;

public interface ProductMapper {
    List<Product> all();
}
