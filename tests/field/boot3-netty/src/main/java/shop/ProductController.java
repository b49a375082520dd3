package shop;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

@RestController
public class ProductController {
    public record Product(String name) {}

    @GetMapping("/products")
    public Flux<Product> products() {
        return Flux.just(new Product("teapot"));
    }
}
